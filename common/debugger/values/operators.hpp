/// @file
/// C's operators on values, with its usual arithmetic conversions. They throw Error.
#pragma once

#include <string_view>

#include "debugger/values/value.hpp"

namespace course::debugger {

bool is_true(const Value& value, Context& context);
Value make_truth(bool truth);

Value apply_cast(const Type& type, const Value& value, Context& context);
Value apply_unary(std::string_view sign, const Value& operand, Context& context);
/// All but `&&` and `||`. Indexing is "[]".
Value apply_binary(std::string_view sign, const Value& left, const Value& right, Context& context);

}  // namespace course::debugger
