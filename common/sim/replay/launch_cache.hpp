/// @file
/// Memoizes launches: one that repeats an earlier launch, on memory that is as it was then, gets
/// that launch's result and writes without being simulated.
///
/// docs/repeated-launches.md explains why that is sound.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "sim/launch.hpp"
#include "sim/replay/launch_key.hpp"
#include "sim/replay/snapshots.hpp"

namespace course::sim {

class LaunchCache {
 public:
  using Simulator = std::function<LaunchResult(const Launch&, Memory&)>;

  explicit LaunchCache(Memory& memory) : memory_(memory) {}

  /// Has the same result and effects as `simulator`, which it calls unless it replays the launch.
  LaunchResult run(Launch launch, const Simulator& simulator = sim::run);

  /// Call it whenever anything but run() may have changed memory. Until then, a buffer that one
  /// launch has compared or restored is not compared again for the next.
  void forget_contents() { snapshots_.forget_all(); }

  /// How many launches have been replayed.
  [[nodiscard]] std::uint64_t replays() const { return replays_; }
  /// The size of the snapshots and results that it holds.
  [[nodiscard]] std::size_t bytes_in_use() const {
    return snapshots_.bytes_in_use() + result_bytes_;
  }

  /// Whether no host thread can touch pinned or managed memory during a launch. Launches that use
  /// such memory are recorded and replayed only while it is true.
  std::function<bool()> host_is_idle = [] { return false; };

 private:
  struct Recording {
    /// Each buffer that the launch accessed, as it was before. Those that it wrote come first.
    std::vector<Snapshot> before;
    std::vector<Snapshot> after;  ///< The buffers that it changed.
    LaunchResult result;
    /// Findings and notes may name the launch's line, and buffers that it did not access.
    std::optional<std::pair<Location, std::uint64_t>> line_and_layout;
    unsigned misses = 0;  ///< In a row.
  };
  /// What is known of the launches that have one key.
  struct History {
    std::vector<AccessedBuffer> buffers;  ///< Those of the last one that was simulated.
    double simulation_ns = 0;
    std::vector<Recording> recordings;
    unsigned wasted_recordings = 0;  ///< How many have been made since the last replay.
    std::uint64_t launches_to_skip = 0, last_use = 0;
  };

  std::optional<LaunchResult> try_replay(History& history, const Launch& launch);
  bool applies(const Recording& recording, const Launch& launch);
  /// Takes the snapshots that come before a launch, if it is worth recording.
  std::optional<Recording> begin_recording(History& history);
  void finish_recording(History& history, Recording recording, const Launch& launch,
                        const LaunchResult& result);
  /// Runs the launch, and sets `interrupted` if it made way for the host meanwhile.
  LaunchResult simulate(Launch& launch, const Simulator& simulator, bool& interrupted);

  template <class Condition>
  void drop_recordings(History& history, Condition condition);
  void evict();

  Memory& memory_;
  Snapshots snapshots_;
  std::map<LaunchKey, History> histories_;
  std::uint64_t launches_ = 0, replays_ = 0;
  /// It goes up whenever a buffer is allocated or freed, other than a launch's own temporaries.
  std::uint64_t layout_ = 0, seen_layout_changes_ = 0;
  double credit_ns_ = 0;  ///< The time that may be spent on recordings.
  std::size_t result_bytes_ = 0, largest_recording_ = 0;
};

}  // namespace course::sim
