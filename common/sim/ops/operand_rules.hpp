/// @file
/// The ranges that PTX demands of operands which ptxas cannot check, since they are in registers.
#pragma once

#include "sim/compile/decoder.hpp"

namespace course::sim {

/// Emits what checks the current instruction's operands, to run before it. An operand that is
/// known to be right costs nothing. No modifier is taken.
void emit_operand_checks(Decoder& decoder);

}  // namespace course::sim
