/// @file
/// Carries taint from an instruction's sources to its results, and reports it where it is used.
#pragma once

#include "sim/machine/warp.hpp"

namespace course::sim {

/// The label of a tainted register that the instruction is about to use or to store.
TaintLabel label_at_use(Warp& warp, const Instruction& instruction, Slot slot, unsigned lane);

/// Reports the mistake behind `label`, because this lane of the instruction uses the value.
void report_taint(Warp& warp, const Instruction& instruction, unsigned lane, TaintLabel label);

/// Checks a register that the instruction relies on, such as an address or a guard. It reports the
/// tainted ones among `lanes`, clears their taint, and returns them.
LaneMask check_taint(Warp& warp, const Instruction& instruction, Slot slot, LaneMask lanes);

/// Applies the instruction's TaintRule. Call it before the instruction runs.
void propagate_taint(Warp& warp, const Instruction& instruction, LaneMask active);

}  // namespace course::sim
