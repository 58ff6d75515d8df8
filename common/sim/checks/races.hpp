/// @file
/// Finds accesses to the same bytes that nothing puts in order.
#pragma once

#include <cstddef>

#include "sim/checks/shadow_check.hpp"
#include "sim/shadow/signals.hpp"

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

/// After a volatile or atomic access by these lanes of the group: a read takes the vector clock
/// that was released at its word, and a write releases one there.
void read_signals(Warp& warp, AccessGroup group, LaneMask lanes, SignalAccess how);
void write_signals(Warp& warp, AccessGroup group, LaneMask lanes, SignalAccess how);

/// Notes that the lanes have seen the values that their signals hold now: see Observation.
void note_observed(Warp& warp, const Instruction& instruction, AccessGroup group, LaneMask lanes,
                   bool waits);

}  // namespace course::sim
