/// @file
/// Vector clocks, which say of each thread how many of its accesses are known to have happened.
///
/// An array with a component for each of millions of threads would not fit. So a clock is an
/// immutable Patricia trie with a leaf for each warp that it knows of, and clocks share the
/// subtrees in which they agree. A look-up follows one path, and a join visits only the subtrees
/// that differ.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/program/instruction.hpp"

namespace course::sim {

/// A block's logical time. It advances at each synchronization that follows an access.
using Tick = std::uint32_t;

/// Who made an access, and at what logical time. `block` is the block's turn to start.
struct Epoch {
  std::uint64_t block = 0;
  Tick tick = 0;
  unsigned thread = 0;
};

struct ClockNode;
/// A null clock covers nothing.
using VectorClock = std::shared_ptr<const ClockNode>;

bool covers(const VectorClock& clock, const Epoch& access);

/// Makes the vector clocks of one core. It must outlive them, or else its anchor() must.
class ClockFactory {
 public:
  /// Covers what each lane of a warp did before that lane's tick.
  VectorClock of_warp(std::uint64_t block, unsigned warp, const Lanes<Tick>& ticks);
  /// Covers what all the threads of a block did before the tick.
  VectorClock of_block(std::uint64_t block, Tick tick);

  /// Makes `into` also cover what `other` covers.
  void join(VectorClock& into, const VectorClock& other) {
    if (other != nullptr && other != into) into = joined(into, other);
  }

  [[nodiscard]] std::size_t nodes_in_use() const { return *nodes_; }
  [[nodiscard]] std::shared_ptr<const void> anchor() const { return nodes_; }

 private:
  struct Join {
    VectorClock a, b, result;
  };

  VectorClock joined(const VectorClock& a, const VectorClock& b);
  VectorClock merge(const VectorClock& a, const VectorClock& b);
  VectorClock leaf(std::uint64_t key, const Lanes<Tick>& ticks);
  VectorClock branch(std::uint64_t key, std::uint64_t bit, VectorClock low, VectorClock high);

  std::shared_ptr<std::size_t> nodes_ = std::make_shared<std::size_t>(0);
  /// A cache of recent joins. The lanes of a warp, and the blocks at a grid's barrier, all make the
  /// same ones.
  std::vector<Join> recent_;
};

}  // namespace course::sim
