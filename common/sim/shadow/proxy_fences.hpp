/// @file
/// The `fence.proxy.async` instructions that the threads of a block have run.
///
/// An ordinary store reaches the asynchronous proxy if such a fence comes after the store and
/// before the operation. Any thread on the way from one to the other may run it.
#pragma once

#include <vector>

#include "sim/program/addresses.hpp"
#include "sim/shadow/happens_before.hpp"

namespace course::sim {

class ProxyFences {
 public:
  void clear() { by_warp_.clear(); }

  /// `space` is Space::generic for a fence that covers both global and shared memory.
  void add(HappensBefore& happens_before, unsigned warp, LaneMask lanes, Space space);

  /// Whether a fence lies between a store of this block and what `thread` does now.
  [[nodiscard]] bool separate(const HappensBefore& happens_before, const Epoch& store, Space space,
                              unsigned thread) const;

 private:
  struct Fence {
    Tick tick = 0;
    LaneMask lanes = 0;
    Space space{};
    VectorClock past;
  };

  std::vector<std::vector<Fence>> by_warp_;  ///< The oldest first.
};

}  // namespace course::sim
