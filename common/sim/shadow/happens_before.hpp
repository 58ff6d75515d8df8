/// @file
/// Which accesses happen before which: by barriers, warp syncs, and fences with atomics.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/program/instruction.hpp"

namespace course::sim {

/// The time within a block. It moves on at each synchronization that follows an access.
using Tick = std::uint32_t;

/// When an access was made, and by whom.
struct Epoch {
  std::uint64_t block = 0;
  Tick tick = 0;
  unsigned thread = 0;
  bool is_signal = false;  ///< It is itself a volatile or atomic write.
};

/// What one thread knew to be finished when it signalled, plus all that its parents knew.
struct VectorClock {
  std::array<const VectorClock*, 3> parents{};
  std::uint64_t block = ~std::uint64_t{0};  ///< None, if it only joins its parents.
  unsigned thread = 0;
  Tick own = 0, warp = 0, barrier = 0;  ///< Accesses before these, by the thread, warp and block,
  const Lanes<Tick>* lanes = nullptr;   ///< and before these, by single lanes of the warp.
  Tick sent = 0;                        ///< The thread's own signals, up to and with this one.
  bool device_wide = false;
  mutable std::array<std::uint64_t, 2> visited_by{};
};

/// All the signals that the blocks on one core have sent.
class ClockGraph {
 public:
  const VectorClock* add(const VectorClock& clock) { return &nodes_.emplace_back(clock); }
  const Lanes<Tick>* keep(const Lanes<Tick>& ticks) { return &rows_.emplace_back(ticks); }
  const VectorClock* join(const VectorClock* a, const VectorClock* b);

  /// What a thread learns when it reads an address.
  std::unordered_map<std::uint64_t, const VectorClock*> released_at;

  /// Each of the two `searches` goes on where it stopped, for as long as its root stays the same.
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

/// The order among the threads of one block, and what they know of other blocks.
class HappensBefore {
 public:
  HappensBefore(ClockGraph& clocks, unsigned warps, std::uint64_t blocks);

  void start(std::uint64_t block);

  /// The stamp of an access that is made now: the block, then the tick.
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

  /// Until then, an atomic or volatile write passes nothing on.
  [[nodiscard]] bool has_fenced() const { return fenced_; }
  /// What such a write adds to the `earlier` ones at its location.
  const VectorClock* release(unsigned thread, const VectorClock* earlier);
  void acquire(unsigned thread, const VectorClock* clock);

 private:
  struct WarpOrder {
    Tick synced = 0;  ///< When all its lanes last met.
    std::unique_ptr<Lanes<Lanes<Tick>>>
        lane_clocks;  ///< [a][b]: until when lane a knows of lane b.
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
  bool has_warp_clocks_ = false;  ///< Some warp may have `met_in_part` or `has_acquired`.
};

}  // namespace course::sim
