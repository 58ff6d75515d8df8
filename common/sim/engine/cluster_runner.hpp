/// @file
/// Owns the blocks of one cluster and their barrier, and reuses them for later clusters.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/engine/block_runner.hpp"
#include "sim/engine/cluster_barrier.hpp"

namespace course::sim {

class ClusterRunner : public Cluster {
 public:
  explicit ClusterRunner(Core& core);

  /// Becomes the cluster whose first block has this turn to start.
  void start(std::uint64_t turn);
  [[nodiscard]] const std::vector<std::unique_ptr<BlockRunner>>& runners() const {
    return runners_;
  }
  [[nodiscard]] bool has_ended() const;

  ClusterBarrier barrier{*this};

 private:
  std::vector<std::unique_ptr<BlockRunner>> runners_;  ///< By rank.
};

}  // namespace course::sim
