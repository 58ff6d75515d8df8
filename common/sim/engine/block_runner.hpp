/// @file
/// Runs one block: gives its warps their turns, and holds its barriers.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/engine/barriers.hpp"
#include "sim/engine/warp_runner.hpp"
#include "sim/engine/warpgroups.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {

class ClusterRunner;

class BlockRunner : public Block {
 public:
  BlockRunner(Core& owner, ClusterRunner& member_of, unsigned own_rank);

  /// Becomes the block that has this turn to start. Each turn must be later than the one before.
  void start(std::uint64_t turn);
  /// Runs for one time slice: until the block ends, which returns true, has looped for a while, or
  /// waits for its peers.
  bool run_slice();
  /// Whether it has changed memory or reached the cluster's barrier. It is known once it has ended.
  [[nodiscard]] bool has_worked() const { return has_worked_; }
  [[nodiscard]] bool has_begun() const { return instructions_ != 0; }

  [[nodiscard]] WarpRunner& runner(unsigned warp) const { return *runners_[warp]; }
  [[nodiscard]] unsigned live_warps() const { return live_warps_; }
  void warp_ended();

  ClusterRunner& cluster_runner;
  Barriers barriers;
  Warpgroups warpgroups{*this};

 private:
  /// Called when no warp can run. True if a peer can, and may still open the cluster's barrier.
  [[nodiscard]] bool waits_for_peers() const;
  /// Called when no warp can run. It frees lanes that wait for others of their warp, and ends the
  /// launch if there are none.
  void break_deadlock();

  std::vector<std::unique_ptr<WarpRunner>> runners_;
  unsigned live_warps_ = 0;
  bool has_worked_ = false;
  std::uint64_t changes_before_slice_ = 0;  ///< Core::changes when its current time slice began.
};

using BlockRunners = std::vector<BlockRunner*>;

}  // namespace course::sim
