/// @file
/// Finds the instructions of a kernel that compute the same values in every block.
///
/// Much of a kernel's index arithmetic depends only on `threadIdx` and on constants of the launch.
/// A Warp serves one block after another, so it runs these instructions once and keeps their
/// results. They stay in the code, where counters and taint see them, and do nothing there.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ptx/module.hpp"
#include "sim/compile/program_builder.hpp"

namespace course::sim {

/// Whether the code for this PTX instruction only computes its results from its sources.
bool may_be_invariant(const ptx::Instruction& instruction);

/// Moves the invariant ones among `candidates`, which are indices into the code from `entry` on, to
/// Program::invariants. Returns the virtual registers that must keep their values between blocks.
std::vector<Slot> hoist_invariants(ProgramBuilder& builder, std::uint32_t entry,
                                   std::span<const std::uint32_t> candidates);

}  // namespace course::sim
