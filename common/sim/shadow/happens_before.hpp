/// @file
/// The happens-before relation, which barriers, warp syncs, and fences with atomics establish.
///
/// docs/race-detector.md explains how it is used.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <unordered_map>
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
  bool is_signal = false;  ///< The access is itself a volatile or atomic write.
};

/// A vector clock, which says of each thread how many of its accesses are known to have happened.
///
/// A component for each of millions of threads would not fit, so clocks form a graph. A node holds
/// only the components that the releasing thread has for its own block. The whole clock is the join
/// of the node and all its ancestors.
struct VectorClock {
  std::array<const VectorClock*, 3> parents{};
  /// All ones in a node that only joins its parents.
  std::uint64_t block = ~std::uint64_t{0};
  unsigned thread = 0;
  /// The clock covers accesses before these ticks: by the thread, by its warp and by its block.
  Tick own = 0, warp = 0, barrier = 0;
  /// If it is set, the clock also covers each lane of the warp up to that lane's tick.
  const Lanes<Tick>* lanes = nullptr;
  /// The clock covers the thread's own signals up to and including this tick.
  Tick sent = 0;
  bool device_wide = false;  ///< If not, only threads of the same block may rely on it.
  mutable std::array<std::uint64_t, 2> visited_by{};  ///< Marks for ClockGraph's two searches.
};

/// Owns the vector clocks of all the blocks on one core.
class ClockGraph {
 public:
  const VectorClock* add(const VectorClock& clock) { return &nodes_.emplace_back(clock); }
  const Lanes<Tick>* keep(const Lanes<Tick>& ticks) { return &rows_.emplace_back(ticks); }
  const VectorClock* join(const VectorClock* a, const VectorClock* b);

  /// The clock that was last released at each location. A thread that reads there acquires it.
  std::unordered_map<std::uint64_t, const VectorClock*> released_at;

  /// Whether the clock `root` covers an access. This is a breadth-first search of its ancestors,
  /// which resumes where it stopped as long as the root stays the same. `search` picks one of two
  /// such searches: 0 for a block's clock and 1 for a thread's.
  bool covers_access(unsigned search, const VectorClock* root, const Epoch& access,
                     std::uint64_t asking_block);

  void clear();

 private:
  struct Search {
    const VectorClock* root = nullptr;
    std::uint64_t number = 0;
    std::deque<const VectorClock*> frontier;
    std::unordered_map<std::uint64_t, std::vector<const VectorClock*>> by_block;
  };

  std::deque<VectorClock> nodes_;
  std::deque<Lanes<Tick>> rows_;
  std::array<Search, 2> searches_;
};

/// The happens-before relation as the threads of one block see it.
class HappensBefore {
 public:
  HappensBefore(ClockGraph& clocks, unsigned warps, std::uint64_t blocks);

  void start(std::uint64_t block);

  /// The stamp of an access that is made now. A stamp is an epoch without its thread, in 36 bits.
  /// The tick gets the bits that the number of blocks leaves over, from 4 to 31.
  ///
  ///      35                tick_bits_                      0
  ///     +----------------------------+----------------------+
  ///     |   block's turn to start    |         tick         |
  ///     +----------------------------+----------------------+
  std::uint64_t stamp() {
    accessed_ = true;
    return first_stamp_ + tick_;
  }
  [[nodiscard]] std::uint64_t barrier_stamp() const { return first_stamp_ + barrier_; }
  [[nodiscard]] std::uint64_t first_stamp() const { return first_stamp_; }
  [[nodiscard]] std::uint64_t warp_stamp(unsigned warp) const {
    return first_stamp_ + warps_[warp].synced;
  }
  [[nodiscard]] std::uint64_t block_of(std::uint64_t stamp) const { return stamp >> tick_bits_; }
  [[nodiscard]] std::uint64_t block_bits() const { return ~std::uint64_t{last_tick_}; }
  [[nodiscard]] Epoch epoch(std::uint64_t stamp, unsigned thread) const {
    return {block_of(stamp), static_cast<Tick>(stamp & last_tick_), thread};
  }
  /// Once the block has used up its ticks, its accesses can no longer be put in order.
  [[nodiscard]] bool exhausted() const { return tick_ == last_tick_; }

  /// Whether an access happens before what `thread` does now.
  [[nodiscard]] bool precedes(const Epoch& access, unsigned thread) const;

  void barrier();
  void sync_warp(unsigned warp, LaneMask lanes, LaneMask alive);
  void fence(unsigned warp, LaneMask lanes, bool device_wide);

  /// Whether any thread of the block has fenced. Before that, a signal releases nothing.
  [[nodiscard]] bool has_fenced() const { return fenced_; }
  /// The clock that a signal by `thread` releases, joined with the `earlier` one at its location.
  const VectorClock* release(unsigned thread, const VectorClock* earlier);
  void acquire(unsigned thread, const VectorClock* clock);

 private:
  struct WarpOrder {
    Tick synced = 0;  ///< The tick at which all its live lanes last synchronized.
    /// After a sync of only some lanes, [a][b] is the tick before which the accesses of lane b
    /// happen
    /// before what lane a does now.
    std::unique_ptr<Lanes<Lanes<Tick>>> lane_clocks;
    Lanes<Tick> fenced{};
    Lanes<const VectorClock*> acquired{};
    bool has_lane_clocks = false, has_fenced = false, has_acquired = false;
  };

  void advance();
  const VectorClock* join_acquired(WarpOrder& warp, LaneMask lanes);

  ClockGraph& clocks_;
  std::vector<WarpOrder> warps_;
  unsigned tick_bits_;
  Tick last_tick_, tick_ = 0, barrier_ = 0;
  std::uint64_t block_ = 0, first_stamp_ = 0;
  const VectorClock* acquired_ = nullptr;
  bool accessed_ = false, fenced_ = false, fenced_device_ = false;
  /// Some warp may have `has_lane_clocks` or `has_acquired` set.
  bool has_warp_clocks_ = false;
};

}  // namespace course::sim
