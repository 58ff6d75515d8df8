#include "sim/shadow/access_group.hpp"

#include <algorithm>

#include "sim/program/verify.hpp"

namespace course::sim {
namespace {

/// The slow twin of AccessPattern::analyze.
void verify_analysis(const AccessPattern& pattern) {
  LaneMask following = 0, repeating = 0;
  std::uint32_t begin = ~0U, end = 0;
  for_each_lane(pattern.lanes, [&](unsigned lane) {
    const std::uint32_t offset = pattern.offsets[lane];
    verify(!pattern.ascends || offset >= end, "each lane lies above those before it");
    begin = std::min(begin, offset);
    end = std::max(end, offset + pattern.bytes);
    if (lane == 0 || (pattern.lanes & lane_bit(lane - 1)) == 0) return;
    if (offset == pattern.offsets[lane - 1] + pattern.bytes) following |= lane_bit(lane);
    if (offset == pattern.offsets[lane - 1]) repeating |= lane_bit(lane);
  });
  verify(following == pattern.following && repeating == pattern.repeating,
         "it has found the runs of adjacent and of equal addresses");
  verify(begin == pattern.begin && end == pattern.end, "it has found the range of the access");
}

}  // namespace

void AccessPattern::analyze() {
  const U32x8 first = U32x8{} + offsets[first_lane(lanes)];
  U32x8 before{}, lowest = first, highest = first;
  LaneMask next = 0, same = 0, clear = 0;
  for_each_vector([&](unsigned lane) {
    U32x8 own = load_u32x8(&offsets[lane]);
    if (lanes != all_lanes) {
      own = expand_mask(lanes >> lane) != 0 ? own : first;
      store_u32x8(&offsets[lane], own);
    }
    const U32x8 step = own - __builtin_shufflevector(before, own, 7, 8, 9, 10, 11, 12, 13, 14);
    next |= move_mask(step == bytes) << lane;
    same |= move_mask(step == 0) << lane;
    clear |= move_mask(step - bytes < 1U << 31) << lane;
    lowest = own < lowest ? own : lowest;
    highest = own > highest ? own : highest;
    before = own;
  });
  following = next & lanes & lanes << 1;
  repeating = same & lanes & lanes << 1;
  ascends = std::has_single_bit(lanes & ~(clear & lanes << 1));
  begin = horizontal_min(lowest);
  end = ~horizontal_min(~highest) + bytes;
  serial = 0;
  if constexpr (verifies_fast_paths) verify_analysis(*this);
}

}  // namespace course::sim
