/// @file
/// Lane-by-lane twins of the vector code that resolves and loads addresses: see program/verify.hpp.
#pragma once

#include "sim/machine/warp.hpp"
#include "sim/program/verify.hpp"

namespace course::sim {

/// Verifies a group that came from the pattern cache or from the vector bounds check. It must
/// give each of its lanes a valid and aligned place, which is the one that the lane's address
/// names.
void verify_resolved(const Warp& warp, const Instruction& instruction, const Request& request,
                     AccessGroup group);

/// Verifies that each lane of `result` holds the bytes that the lane's offset names.
void verify_loaded(const Warp& warp, Slot result, AccessGroup group);

}  // namespace course::sim
