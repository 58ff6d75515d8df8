/// @file
/// Values as gdb prints them.
#pragma once

#include <string>

#include "debugger/values/value.hpp"

namespace course::debugger {

/// `format` is the letter in `print/x`, or 0. It throws Error if the value's own memory cannot be
/// read. With `with_type`, a pointer has its type in front, as in the answer to `print`.
std::string format_value(const Value& value, char format, Context& context, bool with_type = false);

/// The same for a list of variables, where an error is shown in place of the value.
std::string format_or_error(const Value& value, char format, Context& context);

}  // namespace course::debugger
