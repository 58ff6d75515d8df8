/// @file
/// Finds accesses that an asynchronous operation may overlap in time, and missing proxy fences.
#pragma once

#include <span>

#include "sim/checks/shadow_check.hpp"
#include "sim/machine/pending_operations.hpp"

namespace course::sim {

/// Checks and records that an operation, which `warp` begins now, reads these bytes of a shared
/// variable until it completes. It is enough if one of its lanes comes after an earlier write.
void check_async_read(Warp& warp, const AsyncOperation& operation, Region& region,
                      std::span<const ByteRange> ranges);
/// The same for a write.
void check_async_write(Warp& warp, const AsyncOperation& operation, Region& region,
                       std::span<const ByteRange> ranges);

/// Checks a thread's own access to a region that has Region::has_async_accesses. Given
/// `speculative`, it adds the mistakes to that list, and does not report them.
void check_against_async(Warp& warp, AccessGroup group, Record access,
                         SpeculativeRaces* speculative = nullptr);

/// Calls `visit(group)` for pieces of a range, each of which is one aligned access by `lane`.
template <class Visit>
void for_each_aligned_piece(Region& region, unsigned lane, ByteRange range, Visit visit) {
  constexpr std::uint32_t largest = 1 << ShadowPage::coarsest;
  AccessPattern pattern{.offsets = {}, .region = &region, .lanes = lane_bit(lane), .ascends = true};
  for (std::uint32_t offset = range.offset; offset < range.end(); offset += pattern.bytes) {
    pattern.bytes = pattern.end =
        std::min(1U << std::countr_zero((region.address + offset) | largest),
                 std::bit_floor(range.end() - offset));
    visit(AccessGroup{&pattern, offset});
  }
}

}  // namespace course::sim
