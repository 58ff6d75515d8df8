/// @file
/// Tells a launch that will never end from one that is only slow.
///
/// If a core's warps return to an earlier state while memory stays the same, they will repeat that
/// cycle until another core changes memory. Once that holds for every core, it is a deadlock.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "sim/engine/block_runner.hpp"

namespace course::sim {

class DeadlockDetector;

/// What the detectors of one launch's cores tell each other.
class GridProgress {
 public:
  void core_started();
  void core_ended();

  /// Counts a change to memory, or anything else that may free a core that is stuck.
  void advance() { count_.fetch_add(1, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t count() const { return count_; }

  /// Notes that a core has been in a cycle since count() was `since`. True if every running core
  /// has been in one since the last progress.
  bool note_stuck(const DeadlockDetector& core, std::uint64_t since);

 private:
  std::mutex mutex_;
  std::map<const DeadlockDetector*, std::uint64_t> stuck_since_;
  unsigned running_cores_ = 0;
  alignas(64) std::atomic<std::uint64_t> count_ = 0;
};

/// Watches one core. A round is one time slice for each of its resident blocks.
class DeadlockDetector {
 public:
  explicit DeadlockDetector(GridProgress& progress) : progress_(progress) {
    progress_.core_started();
  }
  /// Says that the core has stopped, so that the others no longer wait to hear from it.
  void leave() { progress_.core_ended(); }

  /// Starts the search anew, because memory has changed or another block has begun.
  void reset() { quiet_rounds_ = 0; }
  /// Tells the other cores that this one has changed memory.
  void note_progress() { progress_.advance(); }

  /// Whether memory has stayed the same for several rounds.
  [[nodiscard]] bool is_stalled() const { return quiet_rounds_ >= rounds_until_stalled; }
  /// Call it after each round that left memory unchanged. True if the blocks' state has recurred.
  bool is_in_cycle(const BlockRunners& blocks);
  /// Call it once is_in_cycle() is true. If another core can still go on, the search begins again.
  bool are_all_cores_stuck();

 private:
  static constexpr std::uint64_t rounds_until_stalled = 4;

  GridProgress& progress_;
  std::uint64_t quiet_rounds_ = 0;
  /// The hash of the blocks' state at the last checkpoint, and GridProgress::count at that time.
  std::uint64_t checkpoint_ = 0, progress_at_checkpoint_ = 0;
};

}  // namespace course::sim
