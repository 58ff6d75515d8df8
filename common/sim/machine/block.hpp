/// @file
/// The state of one block: its warps, its shared memory, and what the checks remember about it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/machine/cluster.hpp"
#include "sim/machine/core.hpp"
#include "sim/machine/pending_operations.hpp"
#include "sim/machine/warp.hpp"
#include "sim/shadow/access_log.hpp"
#include "sim/shadow/happens_before.hpp"
#include "sim/shadow/proxy_fences.hpp"

namespace course::sim {

/// Instructions, checks and observers see this much of a block. BlockRunner, in engine/, runs it,
/// and reuses the same object for later blocks.
class Block {
 public:
  Block(Core& owner, Cluster& member_of, unsigned own_rank);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  [[nodiscard]] Warp& warp(unsigned number) const { return *warps_[number]; }
  [[nodiscard]] const std::vector<Warp*>& warps() const { return warps_; }
  /// The line of a thread that is ready to go on, and so is not at a barrier. Empty if none is.
  [[nodiscard]] Location waits_at() const;

  /// The variable that a shared address was derived from, here or in a peer. Null if there is none.
  [[nodiscard]] Region* shared(Address address) {
    Region* own = own_variable(address);
    return own != nullptr ? own : peers_variable(address);
  }
  /// Its peers are the other blocks of its cluster.
  [[nodiscard]] bool has_peers() const { return cluster.size() > 1; }
  /// Whether the block with that index in the grid is this one, or a peer.
  [[nodiscard]] bool is_in_cluster_of(std::uint64_t other) const;
  /// The block that holds a region of shared memory.
  [[nodiscard]] Block& owner_of(const Region& region) const {
    return cluster.block(region.place.rank.value_or(0));
  }

  /// Reads the block's clock, in cycles since it began. Each call gives a later time.
  std::uint64_t read_clock();
  [[nodiscard]] std::uint64_t cycles() const;

  Core& core;
  Cluster& cluster;
  const unsigned rank;  ///< Its number in the cluster.
  std::uint64_t index = 0;
  Dim3 position;
  HappensBefore happens_before;
  std::uint32_t last_barrier = no_site;  ///< The site of the last one that all its threads passed
  PendingOperations pending{core.grid.warps_in_block()};
  AsyncShadow async_shadow;
  ProxyFences proxy_fences;
  std::map<std::uint32_t, MbarrierHistory> mbarriers;  ///< By shared address.
  TaintSources& taint_sources;                         ///< Those of its cluster.
  Visits visits;
  bool has_ended = false;
  std::string output;
  std::uint64_t idle_cycles = 0;
  bool polled = false;  ///< In its last time slice, a warp polled a flag.
  /// In its last time slice, it sent a signal to other blocks, as Stragglers defines one.
  bool signalled = false;

 protected:
  /// Becomes the block that has this turn to start, with no value in its shared memory.
  void reset(std::uint64_t turn);

  std::vector<Warp*> warps_;
  std::uint64_t instructions_ = 0;  ///< The instructions of its earlier time slices.
  std::uint64_t slice_began_ = 0;   ///< Core::instructions when its current time slice began.

 private:
  [[nodiscard]] Region* own_variable(Address address) {
    const std::uint32_t variable =
        shared_address::variable(address - (rank << shared_address::rank_shift));
    return variable < variables_.size() ? &variables_[variable] : nullptr;
  }
  [[nodiscard]] Region* peers_variable(Address address) const;

  std::vector<std::byte> shared_bytes_;
  std::vector<ByteState> shared_states_;
  std::vector<Region> variables_;
  std::vector<AccessLog> access_logs_;
  std::uint64_t clock_reads_ = 0;
};

}  // namespace course::sim
