/// \file
/// Calls that read and change the settings of the call's context. The runtime and the driver give
/// limits and flags the same numbers.
#pragma once

#include "device/calls/api_call.hpp"

#include <cstddef>

namespace course::device {

std::size_t context_limit(ApiCall& call, int limit);
void set_context_limit(ApiCall& call, int limit, std::size_t value);
/// Caches are not simulated, so the preference is only kept.
void set_cache_preference(ApiCall& call, int preference);
void require_context_flags(unsigned flags);

}  // namespace course::device
