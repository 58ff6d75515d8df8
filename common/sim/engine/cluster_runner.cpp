#include "sim/engine/cluster_runner.hpp"

#include <algorithm>

namespace course::sim {

ClusterRunner::ClusterRunner(Core& core) : Cluster(core.grid.blocks_in_cluster) {
  for (unsigned rank = 0; rank < size(); ++rank)
    blocks_.push_back(
        runners_.emplace_back(std::make_unique<BlockRunner>(core, *this, rank)).get());
}

void ClusterRunner::start(std::uint64_t turn) {
  barrier.reset();
  taint_sources.clear();
  if (size() > 1) clocks = {.blocks = size()};
  for (const auto& block : runners_) block->start(turn++);
  for (const auto& block : runners_) block->core.observers.block_start(*block);
}

bool ClusterRunner::has_ended() const { return std::ranges::all_of(blocks_, &Block::has_ended); }

}  // namespace course::sim
