/// @file
/// Keeps track of which memory holds a value, and taints whatever is loaded from the rest.
#pragma once

#include <optional>
#include <span>

#include "sim/shadow/taint.hpp"

namespace course::sim {

class Warp;

/// Whether a load from the region could give a tainted value at all.
inline bool may_be_unwritten(const Region& region) {
  return region.states != nullptr ? region.undefined_bytes != 0
                                  : !region.place.allocation->written.complete();
}

/// Taints those `results` of a load that came from unwritten or tainted bytes. The results are
/// adjacent elements in memory. `aggregate` says that the load may be copying part of a struct.
void check_loaded(Warp& warp, const Instruction& instruction, AccessGroup group,
                  std::span<const Slot> results, bool aggregate);

/// Taints `result`, which holds these bytes of the kernel's arguments, if the host has not set
/// them.
void check_argument(Warp& warp, Slot result, LaneMask lanes, std::uint32_t offset,
                    std::uint32_t bytes);

/// Records a store of `values`, which are adjacent elements in memory. Taint follows a value into
/// shared or local memory. Storing it to global memory is a use, unless it may be padding.
void note_stored(Warp& warp, const Instruction& instruction, AccessGroup group,
                 std::span<const Slot> values, bool aggregate);

/// Records a store of untainted values.
void note_written(AccessGroup group);
void note_written(Region& region, std::uint32_t offset, std::uint32_t bytes);

/// Marks shared memory as unwritten while an asynchronous copy to it is under way.
void note_unwritten(AccessGroup group);

/// The taint of an element of shared memory that `lane` reads as a part of a matrix, if it has any.
std::optional<TaintLabel> taint_of_element(Warp& warp, const Instruction& instruction,
                                           unsigned lane, const Region& region,
                                           std::uint32_t offset, std::uint32_t bytes);

/// Reports unwritten or tainted bytes at once, for an atomic or a library call that uses them.
void check_used(Warp& warp, const Instruction& instruction, AccessGroup group);

}  // namespace course::sim
