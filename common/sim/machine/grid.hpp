/// @file
/// What all the cores that run one launch have in common.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "sim/launch.hpp"
#include "sim/machine/warp.hpp"
#include "sim/shadow/broken_rules.hpp"

namespace course::sim {

class Grid {
 public:
  /// With `one_core`, the launch stays on one core even if its blocks are independent.
  Grid(const Launch& to_run, Memory& device_memory, bool one_core);
  ~Grid();
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  /// The constants of the blocks that have this rank in their cluster.
  [[nodiscard]] const std::byte* constants(unsigned rank) const { return constants_[rank].data(); }
  [[nodiscard]] std::size_t shared_bytes() const;
  [[nodiscard]] unsigned warps_in_block() const {
    return (launch.block.count() + warp_size - 1) / warp_size;
  }

  /// The region of global memory, live or freed, that holds an address, or null.
  Region* region(Address address);
  /// The allocations of all those regions. Call it once the cores have stopped.
  [[nodiscard]] std::vector<AccessedBuffer> accessed_buffers() const;
  /// The lock that makes atomics on an address atomic between cores.
  bool& atomic_lock(Address address) {
    return atomic_locks_[address / ShadowPage::bytes % atomic_locks_.size()].held;
  }

  /// Blocks are numbered by their turn to start, cluster after cluster. That differs from their
  /// index in the grid only in a sampled launch, or one with clusters. This gives the index for a
  /// turn.
  [[nodiscard]] std::uint64_t block_at(std::uint64_t turn) const {
    if (blocks_in_cluster > 1) return block_in_cluster_at(turn);
    return sampled_clusters_.empty() ? turn : sampled_clusters_[turn];
  }
  [[nodiscard]] std::uint64_t blocks_to_run() const { return blocks_to_run_; }
  /// Takes the turns of up to `wanted` clusters that no core has taken yet, as a half-open range.
  std::pair<std::uint64_t, std::uint64_t> take_clusters(std::uint64_t wanted);
  /// Whether the launch has more threads than could ever be simulated. Only its first blocks run.
  [[nodiscard]] bool is_enormous() const {
    return !launch.sampling && blocks_to_run_ < launch.grid.count();
  }

  /// Ends the launch. Only the first fault is kept. Unless `at_once` is set, the blocks that have
  /// begun still run to their end.
  void fail(Fault how, bool at_once);
  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] bool must_end() const { return aborted_.load(std::memory_order_relaxed); }

  const Launch& launch;
  const Program& program;
  Memory& memory;
  const Dim3 cluster;
  const unsigned blocks_in_cluster;
  const unsigned cores;
  const bool parallel;
  BrokenRules broken_rules;

  alignas(64) std::atomic<std::uint64_t> finished_blocks = 0;
  std::atomic<std::size_t> printed_bytes = 0;

 private:
  struct alignas(64) Lock {
    bool held = false;
  };

  Address add_temporary(std::span<const std::byte> contents, MemoryKind kind, const char* name);
  void add_constants(const Shape& shape);
  [[nodiscard]] Dim3 clusters() const;
  [[nodiscard]] std::uint64_t block_in_cluster_at(std::uint64_t turn) const;

  std::vector<RegisterFile> constants_;
  std::vector<Allocation*> temporaries_;
  std::set<const Allocation*> writable_;
  std::vector<std::uint64_t> sampled_clusters_;
  std::uint64_t blocks_to_run_;

  std::mutex mutex_;
  std::map<std::pair<const Allocation*, std::size_t>, Region> regions_;
  std::array<Lock, 64> atomic_locks_;

  alignas(64) std::atomic<std::uint64_t> next_block_ = 0;
  alignas(64) std::atomic<Fault> fault_ = Fault::none;
  std::atomic<bool> aborted_ = false;
};

}  // namespace course::sim
