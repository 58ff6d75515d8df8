/// @file
/// Follows a value of which only some bytes are unset, such as two halves packed in one word.
#pragma once

#include "sim/machine/warp.hpp"

namespace course::sim {

/// Taints the bytes of the instruction's results that depend on tainted bytes of its sources, with
/// each lane's label. Call it before the instruction runs.
///
/// It needs no rule for each operation: it runs the handler with the tainted bytes all zeros and
/// then all ones, sees which bytes of the results change, and puts the registers back. So the
/// handler must have no other effect.
void propagate_by_bytes(Warp& warp, const Instruction& instruction, LaneMask lanes,
                        const Lanes<TaintLabel>& labels);

}  // namespace course::sim
