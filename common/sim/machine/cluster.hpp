/// @file
/// What the blocks of one cluster have in common. In a launch without clusters, each block is a
/// cluster of its own.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/shadow/signals.hpp"
#include "sim/shadow/taint.hpp"

namespace course::sim {

class Block;

/// A thread's last access to the shared memory of one peer. The peer must not end before it.
struct Visit {
  const Region* region = nullptr;  ///< Null if the thread has made none.
  std::uint32_t offset = 0, site = 0;
  Tick tick = 0;
  std::uint32_t arrivals = 0;  ///< How often the thread had arrived at the cluster's barrier.
  std::uint64_t polls = 0;     ///< ClusterClocks::polls at the time.
  Operation operation{};
  bool is_signal = false;
};

/// The visits to one block, by the rank and the warp that made them.
using Visits = std::map<std::pair<unsigned, unsigned>, Lanes<Visit>>;

/// Its blocks start together on one core, and the memory of each stays until all have ended.
/// ClusterRunner, in engine/, owns them.
class Cluster {
 public:
  explicit Cluster(unsigned blocks) : clocks{.blocks = blocks} {}
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  [[nodiscard]] unsigned size() const { return clocks.blocks; }
  [[nodiscard]] Block& block(unsigned rank) const { return *blocks_[rank]; }

  ClusterClocks clocks;
  TaintSources taint_sources;  ///< A tainted value can pass from block to block in shared memory.

 protected:
  std::vector<Block*> blocks_;
};

}  // namespace course::sim
