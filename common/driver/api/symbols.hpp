/// \file
/// Every function that the real driver exports, whether it is simulated or not.
#pragma once

#include <string_view>

namespace course::driver {

/// Null if the driver has no such symbol.
void* exported_function(std::string_view symbol);

/// Ends a run that calls a function which is not simulated.
[[noreturn]] void end_at_function(const char* symbol);

}  // namespace course::driver
