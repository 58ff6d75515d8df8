#include "sim/engine/group.hpp"

namespace course::sim {

void Pattern::analyze() {
  const Octet first = Octet{} + offsets[first_lane(lanes)];
  Octet before{}, lowest = first, highest = first;
  LaneMask next = 0, same = 0, clear = 0;
  for_each_octet([&](unsigned lane) {
    Octet own = load_octet(&offsets[lane]);
    if (lanes != all_lanes) {
      own = from_bits(lanes >> lane) != 0 ? own : first;
      store_octet(&offsets[lane], own);
    }
    const Octet step = own - __builtin_shufflevector(before, own, 7, 8, 9, 10, 11, 12, 13, 14);
    next |= to_bits(step == bytes) << lane;
    same |= to_bits(step == 0) << lane;
    clear |= to_bits(step - bytes < 1U << 31) << lane;
    lowest = own < lowest ? own : lowest;
    highest = own > highest ? own : highest;
    before = own;
  });
  following = next & lanes & lanes << 1;
  repeating = same & lanes & lanes << 1;
  ascends = std::has_single_bit(lanes & ~(clear & lanes << 1));
  begin = least(lowest);
  end = ~least(~highest) + bytes;
  serial = 0;
}

}  // namespace course::sim
