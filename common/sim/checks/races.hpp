/// @file
/// Finds accesses to the same bytes that nothing puts in order.
#pragma once

#include <cstddef>

#include "sim/checks/shadow_check.hpp"

namespace course::sim {

/// Checks and records a load or an atomic.
void check_access(Warp& warp, const Instruction& instruction, AccessGroup group, AccessKind kind);

/// Checks and records a store, and makes it: `values` holds each lane's bytes, one after another.
/// The two go together since threads that store the same value do not race.
void store_checked(Warp& warp, const Instruction& instruction, AccessGroup group, AccessKind kind,
                   const std::byte* values);

/// Checks a load that the compiler may have hoisted out of an `if`. It leaves no record, and
/// returns its races with their lanes, to be reported only if the values are used.
SpeculativeRaces check_speculative(Warp& warp, const Instruction& instruction, AccessGroup group);

/// One lane's atomic or volatile access acquires the vector clock at its location, or releases its
/// own clock there.
void acquire(Warp& warp, AccessGroup group, unsigned lane);
void release(Warp& warp, AccessGroup group, unsigned lane);

}  // namespace course::sim
