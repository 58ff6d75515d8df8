/// @file
/// The barrier of a cluster, which `barrier.cluster` and `cluster.sync()` use.
///
/// A warp arrives, may do other work, and then waits. A phase ends when every warp of the cluster
/// has arrived or ended.
#pragma once

#include <cstdint>
#include <map>

#include "sim/shadow/happens_before.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

class BlockRunner;
class ClusterRunner;
class Warp;
class WarpRunner;

class ClusterBarrier {
 public:
  explicit ClusterBarrier(ClusterRunner& cluster) : cluster_(cluster) {}

  void reset() {
    if (phases_ != 0 || missing_ != 0) clear();
  }
  /// For a warp whose live lanes are all at barriers, of which one at least is this one.
  void reach(WarpRunner& warp);
  void warp_ended() {
    if (missing_ != 0) recount();
  }

  /// Whether a warp of the block waits here.
  [[nodiscard]] bool holds(const BlockRunner& block) const;
  /// Reports each warp that waits here. Call it when no warp of the cluster can go on.
  void report_deadlock() const;

 private:
  void clear();
  void arrive(WarpRunner& warp, bool releases);
  void wait(WarpRunner& warp);
  /// Whether the current phase still waits for the warp.
  [[nodiscard]] bool misses(const Warp& warp) const;
  /// Counts the missing warps anew, and ends the phase if there are none.
  void recount();
  void end_phase();
  /// A GPU does not wait for a block that has ended, but only one that returns at once means that.
  void note_absent_blocks(WarpRunner& warp) const;
  void pass(WarpRunner& warp) const;

  ClusterRunner& cluster_;
  std::uint32_t phases_ = 0;     ///< How many have ended.
  std::uint32_t missing_ = 0;    ///< In warps. It is 0 until the first arrival of a phase.
  std::uint32_t releasing_ = 0;  ///< A bit for each rank that has arrived with release order.
  std::map<unsigned, std::uint32_t> waiting_;        ///< By rank: a bit for each warp.
  std::map<const Warp*, std::uint32_t> arrived_at_;  ///< The site of each warp's last arrival.
  ThreadClocks current_, last_;  ///< The vector clocks of this phase, and of the one before.
};

}  // namespace course::sim
