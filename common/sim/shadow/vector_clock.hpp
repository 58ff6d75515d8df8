/// @file
/// Vector clocks, which say of each thread how many of its accesses are known to have happened.
///
/// An array with a component for each of millions of threads would not fit. So a clock is an
/// immutable Patricia trie with a leaf for each warp that it knows of, and clocks share the
/// subtrees in which they agree. A look-up follows one path, and a join visits only the subtrees
/// that differ.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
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

/// A counted reference to a node. A null clock covers nothing. One thread at a time uses a clock,
/// so it does without the atomic counts of a std::shared_ptr, which would cost more than all the
/// rest.
class VectorClock {
 public:
  VectorClock(std::nullptr_t = nullptr) {}
  explicit VectorClock(ClockNode* node);
  VectorClock(const VectorClock& other) : VectorClock(other.node_) {}
  VectorClock(VectorClock&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  VectorClock& operator=(VectorClock other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~VectorClock();

  [[nodiscard]] const ClockNode* get() const { return node_; }
  const ClockNode* operator->() const { return node_; }
  const ClockNode& operator*() const { return *node_; }
  bool operator==(const VectorClock&) const = default;

 private:
  static void destroy(const ClockNode* node);

  ClockNode* node_ = nullptr;
};

/// A branch has the keys that agree with `key` above `bit`, and that bit chooses the child. A leaf
/// has a `bit` of 0.
struct ClockNode {
  ClockNode(std::size_t& node_count, std::uint64_t own_key) : key(own_key), count(++node_count) {}
  ~ClockNode() { --count; }
  ClockNode(const ClockNode&) = delete;
  ClockNode& operator=(const ClockNode&) = delete;

  std::uint64_t key, bit = 0;
  std::array<VectorClock, 2> children;
  std::size_t& count;
  std::size_t references = 0;
};

inline VectorClock::VectorClock(ClockNode* node) : node_(node) {
  if (node_ != nullptr) ++node_->references;
}

inline VectorClock::~VectorClock() {
  if (node_ != nullptr && --node_->references == 0) destroy(node_);
}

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
