/// @file
/// One core's share of a launch: it takes blocks from the grid, and decides which runs when.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/engine/cluster_runner.hpp"
#include "sim/engine/deadlock_detector.hpp"

namespace course::sim {

/// Says when a sampled launch has done enough work.
struct SampleLimits {
  std::function<bool(const Core&)> block_is_spent;   ///< If so, the current block is cut off.
  std::function<bool(const Core&)> launch_is_spent;  ///< If so, no further block starts.
};

class Scheduler {
 public:
  Scheduler(Grid& grid, GridProgress& progress);

  /// Runs until no block is left or the launch must end, and calls `between_slices` often. `sample`
  /// is null unless the launch is sampled.
  void run(const SampleLimits* sample, const std::function<void()>& between_slices);

  /// The blocks that it has begun and not finished.
  [[nodiscard]] const BlockRunners& resident() const { return resident_; }

  Core core;
  std::uint64_t longest_block_cycles = 0;
  std::map<std::uint64_t, std::string> output;  ///< What each block printed, by its index.
  std::exception_ptr exception;                 ///< Set if an instruction or an observer threw.

 private:
  void run_blocks(const std::function<void()>& between_slices);
  /// Begins the next blocks, when none is running. Returns false if none is left.
  bool admit_wave(const std::function<void()>& between_slices);
  /// Runs a new wave, but holds back those of Launch::stragglers until the rest must wait.
  void overtake_stragglers(const std::function<void()>& between_slices);
  void run_sample(const SampleLimits& limits, const std::function<void()>& between_slices);
  /// Runs the one resident cluster of a sample. Gives the ending of the blocks that do not finish.
  BlockEnding run_alone(const SampleLimits& limits, const std::function<void()>& between_slices);
  /// Starts up to that many more blocks, rounded up to whole clusters. False if none is left, or if
  /// the GPU has no room.
  bool admit(std::size_t blocks);
  void start_cluster(std::uint64_t turn);
  /// Takes a block that has ended out of `resident_`, and leaves null in its place.
  void retire(BlockRunner*& place);
  /// Calls Launch::on_polling. True if the host has had a chance to write memory.
  [[nodiscard]] bool yield_to_host(bool stuck) const;
  [[noreturn]] void report_endless_wait();

  static constexpr std::uint64_t polling_rounds_between_yields = 64;

  Grid& grid_;
  DeadlockDetector deadlock_;
  std::vector<std::unique_ptr<ClusterRunner>> clusters_;
  std::vector<ClusterRunner*> spare_;  ///< Those whose blocks have all ended.
  BlockRunners resident_;
  /// The range of turns that this core has taken from the grid and not yet begun.
  std::pair<std::uint64_t, std::uint64_t> taken_;
  std::uint64_t polling_rounds_ = 0;
  std::uint64_t finished_ = 0;  ///< Finished blocks that Grid::finished_blocks does not count yet.
  std::uint64_t reported_at_ = 0;  ///< Core::instructions when it last counted some.
};

}  // namespace course::sim
