/// @file
/// Keeps track of which memory holds a value, and makes what is loaded from the rest suspect.
#pragma once

#include <span>

#include "sim/shadow/mistakes.hpp"

namespace course::sim {

class Warp;

/// Whether a load from the region could give a suspect value at all.
inline bool may_be_unwritten(const Region& region) {
  return region.states != nullptr ? region.undefined_bytes != 0
                                  : !region.place.allocation->written.complete();
}

/// After a load into `results`, which are its adjacent elements. `aggregate` says that it may be
/// copying part of a struct.
void check_loaded(Warp& warp, const Instruction& instruction, AccessGroup group,
                  std::span<const Slot> results, bool aggregate);

/// After a store of `values`, which are its adjacent elements.
void note_stored(Warp& warp, const Instruction& instruction, AccessGroup group,
                 std::span<const Slot> values, bool aggregate);

/// After a store of values that are sound.
void note_written(AccessGroup group);

/// For shared memory that a copy is on its way to.
void note_unwritten(AccessGroup group);

/// Before an atomic or a library call, which use what is in memory then and there.
void check_used(Warp& warp, const Instruction& instruction, AccessGroup group);

}  // namespace course::sim
