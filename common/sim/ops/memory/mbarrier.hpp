/// @file
/// What asynchronous copies need of mbarriers.
#pragma once

#include <cstdint>

#include "sim/machine/pending_operations.hpp"

namespace course::sim {

/// Counts the arrival of the lanes at the mbarriers that the instruction's first source names.
void arrive_at_mbarrier(const Instruction& instruction, Registers& registers, LaneMask lanes);

/// Checks the mbarrier at a shared address, and makes it the one that an operation completes on,
/// which `warp` begins now. False if there is none.
bool attach_to_mbarrier(Warp& warp, AsyncOperation& operation, std::uint32_t address);

}  // namespace course::sim
