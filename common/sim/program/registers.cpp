#include "sim/program/registers.hpp"

#include <algorithm>

namespace course::sim {
namespace {

template <class W>
void blend_words(W* __restrict to, W lanes, const W* __restrict from) {
  if (std::has_single_bit(lanes)) {
    to[first_lane(lanes)] = from[first_lane(lanes)];
    return;
  }
  for (W lane = 0; lane < warp_size; ++lane) {
    const W chosen = -(lanes >> lane & 1);
    to[lane] = (from[lane] & chosen) | (to[lane] & ~chosen);
  }
}

}  // namespace

void Registers::blend(std::uint32_t* to, LaneMask lanes, const std::uint32_t* from) {
  blend_words<std::uint32_t>(to, lanes, from);
}

void Registers::blend(std::uint64_t* to, LaneMask lanes, const std::uint64_t* from) {
  blend_words<std::uint64_t>(to, lanes, from);
}

void Registers::broadcast(Slot slot, std::uint64_t value) {
  if (slot.predicate) {
    *write<LaneMask>(slot) = value != 0 ? all_lanes : 0;
  } else if (slot.wide) {
    std::fill_n(write<std::uint64_t>(slot), warp_size, value);
  } else {
    std::fill_n(write<std::uint32_t>(slot), warp_size, static_cast<std::uint32_t>(value));
  }
}

}  // namespace course::sim
