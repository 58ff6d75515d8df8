/// @file
/// Finds where a NaN or an infinity is made, and notes it if it reaches global memory.
///
/// The new value is tainted, so it is followed as an unset one is. Its label passes only through
/// moves and through arithmetic on a value that is still not finite. Until such a value is made,
/// the only cost is one test of each floating-point result.
#pragma once

#include "sim/program/instruction.hpp"
#include "sim/shadow/taint.hpp"

namespace course::sim {

class Warp;

/// For a handler that has found a NaN or an infinity among its `results`, and has not yet stored
/// them. It taints those that this instruction makes, as opposed to passes on.
void taint_non_finite(const Instruction& instruction, Registers& registers, LaneMask lanes,
                      const std::uint32_t* results);
void taint_non_finite(const Instruction& instruction, Registers& registers, LaneMask lanes,
                      const std::uint64_t* results);

/// The handler that follows an operation whose own handler does not test its result. The sources
/// are that result, and then the operation's operands.
void watch_result(const Instruction& instruction, Registers& registers, LaneMask lanes);

/// Notes the origin of a value that goes to global memory, if it is still not finite.
void check_stored_float(Warp& warp, const Instruction& instruction, unsigned lane, TaintLabel label,
                        std::uint64_t bits, std::uint32_t bytes);

}  // namespace course::sim
