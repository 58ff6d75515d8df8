/// @file
/// The happens-before relation of PTX's memory model, which barriers, warp syncs, and signals with
/// their fences establish.
///
/// docs/race-detector.md explains how it is used.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/shadow/signals.hpp"

namespace course::sim {

/// The vector clocks of a thread. A barrier gives each of its threads those of all the others.
struct ThreadClocks {
  enum Role : std::uint8_t {
    acquired,  ///< The accesses that happen before what the thread does now.
    // What the signals that it has read carried. A fence of that scope acquires it.
    observed_in_block,
    observed_in_grid,
    observed_by_ticket,  ///< The part of those two that came with a ticket.
    // What came before its last fence of that scope. Any later signal releases it.
    fenced_for_block,
    fenced_for_grid,
    // Only a block that has peers uses these two.
    fenced_for_cluster,
    observed_in_cluster,
    roles
  };
  std::array<VectorClock, roles> of;
};

/// The happens-before relation as the threads of one block see it.
class HappensBefore {
 public:
  HappensBefore(ClockGraph& clocks, ClusterClocks& cluster, unsigned warps, std::uint64_t blocks);

  /// How many bits of a stamp the tick gets in a launch of so many blocks.
  static unsigned tick_bits_for(std::uint64_t blocks);

  void start(std::uint64_t block);

  /// The stamp of an access that is made now. A stamp is an epoch without its thread, in 35 bits.
  /// The tick gets the bits that the number of blocks leaves over, from 4 to 31.
  ///
  ///      34                tick_bits_                      0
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

  /// The narrowest scope that holds both this block and the one with that turn to start.
  [[nodiscard]] Scope distance_to(std::uint64_t block) const {
    if (block == block_) return Scope::block;
    return has_peers_ && block / cluster_.blocks == block_ / cluster_.blocks ? Scope::cluster
                                                                             : Scope::gpu;
  }

  /// Whether an access happens before what `thread` does now.
  [[nodiscard]] bool precedes(const Epoch& access, unsigned thread) const;
  /// Whether that clock of the thread covers the access.
  [[nodiscard]] bool covered_by(ThreadClocks::Role role, const Epoch& access,
                                unsigned thread) const;
  /// Whether the latest value of a signal has been read by `thread`, or by a thread that it
  /// follows. All the writes that made this value then happen before it, with no need for a fence.
  [[nodiscard]] bool has_read_latest(SignalPlace place, const std::byte* byte,
                                     unsigned thread) const;
  /// The site of a signal, other than that at `byte`, that `thread` has waited for. With
  /// `or_others`, any signal that a thread of the block has read will do.
  [[nodiscard]] std::optional<std::uint32_t> signal_read(const std::byte* byte, unsigned thread,
                                                         bool or_others) const;
  /// The block's accesses since its last ticket have this stamp or a later one.
  [[nodiscard]] std::uint64_t ticket_stamp() const { return first_stamp_ + ticket_; }

  void barrier();
  void sync_warp(unsigned warp, LaneMask lanes, LaneMask alive);
  /// A barrier for only some warps: each adds its clocks to `met`, and takes them all as it leaves.
  void arrive(unsigned warp, LaneMask alive, ThreadClocks& met);
  void leave(unsigned warp, const ThreadClocks& met);

  /// The same for the cluster's barrier. A relaxed arrival adds only what a fence has released.
  void arrive_relaxed(unsigned warp, LaneMask alive, ThreadClocks& met);
  void leave_cluster_barrier(unsigned warp, const ThreadClocks& met);

  /// The two halves of a fence.
  void acquire_fence(unsigned warp, LaneMask lanes, Scope scope);
  void release_fence(unsigned warp, LaneMask lanes, Scope scope);

  /// All that happens before what the lanes do now, with their own accesses.
  VectorClock past_of(unsigned warp, LaneMask lanes);
  /// Makes what a clock covers happen before what the lanes do next.
  void acquire(unsigned warp, LaneMask lanes, const VectorClock& clock);
  /// The block's turn to start, as its epochs have it.
  [[nodiscard]] std::uint64_t turn() const { return block_; }

  /// What happens before a grid that the lane launches now. A launch acts as a fence, so that
  /// includes what the signals that the lane has read carried.
  VectorClock past_of_launch(unsigned warp, unsigned lane);

  /// Whether write_signal() could have any effect, and whether read_signal() could.
  [[nodiscard]] bool writing_matters(SignalAccess how) const {
    return how.orders || fenced_ || reading_matters();
  }
  [[nodiscard]] bool reading_matters() const {
    return !released_at_.empty() || !clocks_.released_at.empty() ||
           (has_peers_ && !cluster_.in_shared.empty());
  }
  /// Some lanes of a warp have written or read the same signal.
  void write_signal(unsigned warp, LaneMask lanes, SignalPlace place, SignalAccess how);
  void read_signal(unsigned warp, LaneMask lanes, SignalPlace place, SignalAccess how);
  /// Makes what has been released at one word of shared memory readable at another.
  void forward(SignalPlace from, SignalPlace to);
  /// Adds a clock to what has been released to the cluster at a word of shared memory.
  void release_at(SignalPlace place, const VectorClock& clock);

  /// Whether a peer's access came before this block's only by way of a signal in shared memory that
  /// was released or acquired at block scope. docs/clusters.md says what that orders.
  [[nodiscard]] bool came_at_block_scope(const Epoch& access) const {
    return covers(imported_at_any_scope_, access) && !covers(imported_, access);
  }
  /// All that any thread of the block has acquired or observed.
  VectorClock known_to_any_thread();
  /// In a block that has peers: notes that a thread has waited for a signal.
  void note_poll(SignalPlace place);
  /// Whether it has done so since ClusterClocks::polls had that value.
  [[nodiscard]] bool has_polled_since(SignalPlace place, std::uint64_t polls) const;
  [[nodiscard]] bool has_polled_shared() const { return !polled_at_.empty(); }
  [[nodiscard]] bool has_polled_global() const { return polled_global_; }

  /// Where the lanes of a warp note the signals that they read at a site.
  Lanes<Observation>& observations(unsigned warp, std::uint32_t site) {
    has_signal_state_ = true;
    return warps_[warp].observations[site];
  }
  [[nodiscard]] Tick tick() const { return tick_; }

 private:
  /// What the lanes of a warp have gained from signals and fences since the block's last barrier.
  struct LaneClocks {
    Lanes<ThreadClocks> lanes;
    /// The tick of each lane's last fence, for each scope. It stands for the lane's
    /// own component of that `fenced` clock, so that lanes can share the rest.
    std::array<Lanes<Tick>, 3> fence_ticks{};
  };
  struct WarpOrder {
    Tick synced = 0;  ///< The tick at which all its live lanes last synchronized.
    bool has_lane_ticks = false;
    /// After a sync of only some lanes, [a][b] is the tick before which the accesses of lane b
    /// happen before what lane a does now.
    std::unique_ptr<Lanes<Lanes<Tick>>> lane_ticks;
    std::unique_ptr<LaneClocks> clocks;
    std::map<std::uint32_t, Lanes<Observation>> observations;  ///< By site.
  };

  void advance();
  LaneClocks& clocks_of(unsigned warp);
  /// The join of one clock of some lanes, without that of their block.
  VectorClock gather(ThreadClocks::Role role, unsigned warp, LaneMask lanes);
  void gather_all(unsigned warp, LaneMask lanes, ThreadClocks& into);
  /// All that happens before what the lanes do now, except for their own accesses.
  VectorClock known_to(unsigned warp, LaneMask lanes);
  /// What a signal that the lanes write now carries to the threads that `fenced` is for.
  VectorClock to_release(ThreadClocks::Role fenced, unsigned warp, LaneMask lanes,
                         const VectorClock& past);
  /// Gives the lanes a clock that they have read at a signal.
  void take(unsigned warp, LaneMask lanes, const VectorClock& clock, ThreadClocks::Role observed,
            SignalAccess how);
  /// A block that has peers keeps the signals of shared memory in its ClusterClocks.
  void write_in_cluster(unsigned warp, LaneMask lanes, SignalPlace place, SignalAccess how);
  void read_in_cluster(unsigned warp, LaneMask lanes, SignalPlace place, SignalAccess how);

  ClockGraph& clocks_;
  ClusterClocks& cluster_;
  const bool has_peers_;
  const unsigned roles_;  ///< How many of a thread's clocks are in use.
  ClockFactory& factory_;
  std::vector<WarpOrder> warps_;
  unsigned tick_bits_;
  Tick last_tick_, tick_ = 0, barrier_ = 0, ticket_ = 0;
  std::uint64_t block_ = 0, first_stamp_ = 0;
  bool accessed_ = false, fenced_ = false;
  bool has_lane_state_ = false;    ///< Some warp may have `has_lane_ticks` or `clocks` set.
  bool has_signal_state_ = false;  ///< Anything below, or a warp's `observations`, may be set.
  ThreadClocks common_;            ///< What all threads have had since the last barrier.
  VectorClock barrier_clock_;      ///< Covers what came before that barrier. Made on demand.
  /// What the block's threads have released to each other, in shared and in global memory.
  ReleasedByWord released_at_;

  // The rest is for a block that has peers.
  /// What its threads have acquired at cluster scope or wider, and from shared memory at any scope.
  VectorClock imported_, imported_at_any_scope_;
  /// ClusterClocks::polls at the last wait for each eight bytes of shared memory.
  std::unordered_map<std::uint64_t, std::uint64_t> polled_at_;
  bool polled_global_ = false;
};

}  // namespace course::sim
