#include "sim/shadow/vector_clock.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace course::sim {
namespace {

struct ClockLeaf : ClockNode {
  using ClockNode::ClockNode;
  Lanes<Tick> ticks{};
};

/// The leaf for a block's barriers comes after those of its 32 warps.
constexpr unsigned whole_block = 32;

std::uint64_t leaf_key(std::uint64_t block, unsigned warp) { return block << 6 | warp; }

const Lanes<Tick>& ticks_of(const ClockNode& leaf) {
  return static_cast<const ClockLeaf&>(leaf).ticks;
}

Tick tick_in(const ClockNode* node, std::uint64_t key, unsigned lane) {
  while (node->bit != 0) node = node->children[(key & node->bit) != 0].get();
  return node->key == key ? ticks_of(*node)[lane] : 0;
}

}  // namespace

void VectorClock::destroy(const ClockNode* node) {
  if (node->bit == 0) {
    delete static_cast<const ClockLeaf*>(node);
  } else {
    delete node;
  }
}

bool covers(const VectorClock& clock, const Epoch& access) {
  if (clock == nullptr) return false;
  return access.tick < tick_in(clock.get(), leaf_key(access.block, whole_block), 0) ||
         access.tick < tick_in(clock.get(), leaf_key(access.block, access.thread / warp_size),
                               access.thread % warp_size);
}

VectorClock ClockFactory::leaf(std::uint64_t key, const Lanes<Tick>& ticks) {
  auto* node = new ClockLeaf(*nodes_, key);
  node->ticks = ticks;
  return VectorClock(node);
}

VectorClock ClockFactory::branch(std::uint64_t key, std::uint64_t bit, VectorClock low,
                                 VectorClock high) {
  auto* node = new ClockNode(*nodes_, key);
  node->bit = bit;
  node->children = {std::move(low), std::move(high)};
  return VectorClock(node);
}

VectorClock ClockFactory::of_warp(std::uint64_t block, unsigned warp, const Lanes<Tick>& ticks) {
  return ticks == Lanes<Tick>{} ? nullptr : leaf(leaf_key(block, warp), ticks);
}

VectorClock ClockFactory::of_block(std::uint64_t block, Tick tick) {
  return leaf(leaf_key(block, whole_block), {tick});
}

VectorClock ClockFactory::joined(const VectorClock& a, const VectorClock& b) {
  if (a == nullptr || a == b) return b;
  constexpr unsigned cache_bits = 10;
  if (recent_.empty()) recent_.resize(std::size_t{1} << cache_bits);
  const std::uint64_t pair =
      reinterpret_cast<std::uintptr_t>(a.get()) * 31 + reinterpret_cast<std::uintptr_t>(b.get());
  Join& known = recent_[pair * 0x9e3779b97f4a7c15 >> (64 - cache_bits)];
  if (known.a != a || known.b != b) known = {a, b, merge(a, b)};
  return known.result;
}

// The result is `b` or `a` itself wherever it can be, which is what keeps subtrees shared.
VectorClock ClockFactory::merge(const VectorClock& a, const VectorClock& b) {
  const std::uint64_t split = std::bit_floor(a->key ^ b->key), bit = std::max(a->bit, b->bit);
  if (split > bit)
    return (a->key & split) == 0 ? branch(a->key, split, a, b) : branch(a->key, split, b, a);
  if (bit == 0) {
    Lanes<Tick> ticks = ticks_of(*a);
    for (unsigned lane = 0; lane < warp_size; ++lane)
      ticks[lane] = std::max(ticks[lane], ticks_of(*b)[lane]);
    return ticks == ticks_of(*b) ? b : ticks == ticks_of(*a) ? a : leaf(a->key, ticks);
  }
  const auto halves_of = [&](const VectorClock& clock) {
    if (clock->bit == bit) return clock->children;
    std::array<VectorClock, 2> halves;
    halves[(clock->key & bit) != 0] = clock;
    return halves;
  };
  std::array<VectorClock, 2> halves = halves_of(a);
  const std::array<VectorClock, 2> others = halves_of(b);
  for (unsigned side = 0; side < 2; ++side) join(halves[side], others[side]);
  if (halves == b->children) return b;
  if (halves == a->children) return a;
  return branch(a->key, bit, std::move(halves[0]), std::move(halves[1]));
}

}  // namespace course::sim
