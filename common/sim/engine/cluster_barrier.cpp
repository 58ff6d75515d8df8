#include "sim/engine/cluster_barrier.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/cluster_runner.hpp"

namespace course::sim {
namespace {

BarrierOptions options_at(const Warp& warp, const Path& path) {
  return std::bit_cast<BarrierOptions>(warp.program.code[path.pc].options);
}

void report_lanes(Warp& warp, const Path& path, const BadSync& facts) {
  for_each_lane(path.lanes,
                [&](unsigned lane) { warp.report(warp.program.code[path.pc], lane, facts); });
}

/// The lanes of a warp arrive and wait as one. With `.aligned`, they do so at one line.
void check_lanes_agree(Warp& warp, const Path& leader) {
  const BarrierOptions options = options_at(warp, leader);
  const auto waits = [](BarrierOptions any) {
    return any.mode == BarrierOptions::Mode::cluster_wait;
  };
  const auto line_of = [&](const Path& path) {
    return warp.program.sites[warp.actor(path).site].location;
  };
  for (const Path& path : warp.paths()) {
    const BarrierOptions own = options_at(warp, path);
    if (!own.is_for_cluster() || waits(own) != waits(options) ||
        (own.aligned && options.aligned && line_of(path) != line_of(leader)))
      report_lanes(warp, leader, {BadSync::Why::warp_splits_at_cluster_barrier, warp.actor(path)});
  }
}

}  // namespace

void ClusterBarrier::clear() {
  phases_ = missing_ = releasing_ = 0;
  waiting_.clear();
  current_ = last_ = {};
}

void ClusterBarrier::reach(WarpRunner& warp) {
  const Path& leader = *std::ranges::find_if(
      warp.paths(), [&](const Path& path) { return options_at(warp, path).is_for_cluster(); });
  if (warp.paths().size() > 1) check_lanes_agree(warp, leader);
  ++warp.core.changes;
  const BarrierOptions::Mode mode = options_at(warp, leader).mode;
  const bool has_arrived = warp.cluster_arrivals > warp.cluster_waits;
  // After a mistake, the warp goes on as if it had made none, so that no other finding follows.
  if (mode == BarrierOptions::Mode::cluster_wait) {
    if (!has_arrived) {
      report_lanes(warp, leader, {BadSync::Why::waits_without_arrival});
      arrive(warp, true);
    }
    return wait(warp);
  }
  Actor here = warp.actor(leader);
  if (has_arrived) {
    here.site = arrived_at_[&warp];
    report_lanes(warp, leader, {BadSync::Why::arrives_twice, here});
  } else {
    arrived_at_[&warp] = here.site;
    arrive(warp, mode == BarrierOptions::Mode::cluster_arrive);
  }
  warp.leave_barrier();
}

void ClusterBarrier::arrive(WarpRunner& warp, bool releases) {
  HappensBefore& happens_before = warp.block.happens_before;
  if (releases) {
    happens_before.arrive(warp.index, warp.alive, current_);
    releasing_ |= 1U << warp.block.rank;
  } else {
    happens_before.arrive_relaxed(warp.index, warp.alive, current_);
  }
  ++warp.cluster_arrivals;
  if (missing_ == 0) return recount();
  if (--missing_ == 0) end_phase();
}

void ClusterBarrier::wait(WarpRunner& warp) {
  if (warp.cluster_arrivals > phases_) {
    waiting_[warp.block.rank] |= 1U << warp.index;
    return;
  }
  warp.core.observers.barrier(warp.block, cluster_barrier, 1U << warp.index);
  pass(warp);
}

bool ClusterBarrier::misses(const Warp& warp) const {
  return warp.alive != 0 && warp.cluster_arrivals <= phases_;
}

void ClusterBarrier::recount() {
  missing_ = 0;
  for (const auto& block : cluster_.runners())
    missing_ += std::ranges::count_if(block->warps(), [&](Warp* warp) { return misses(*warp); });
  if (missing_ == 0) end_phase();
}

void ClusterBarrier::end_phase() {
  ++phases_;
  // As at __syncthreads, what a thread did before it returned goes with the rest of its block.
  for_each_lane(std::exchange(releasing_, 0), [&](unsigned rank) {
    Block& block = cluster_.block(rank);
    for (const Warp* warp : block.warps()) {
      if (warp->cluster_arrivals < phases_)
        block.happens_before.arrive(warp->index, all_lanes, current_);
    }
  });
  last_ = std::exchange(current_, {});
  for (const auto& [rank, warps] : std::exchange(waiting_, {})) {
    BlockRunner& block = *cluster_.runners()[rank];
    block.core.observers.barrier(block, cluster_barrier, warps);
    for_each_lane(warps, [&](unsigned index) { pass(block.runner(index)); });
  }
}

void ClusterBarrier::note_absent_blocks(WarpRunner& warp) const {
  for (const auto& block : cluster_.runners()) {
    if (block->live_warps() != 0 || !block->has_worked()) continue;
    const auto has_arrived = [&](const Warp* any) { return any->cluster_arrivals >= phases_; };
    if (std::ranges::any_of(block->warps(), has_arrived)) continue;
    return report_lanes(warp, warp.paths().front(),
                        {BadSync::Why::block_ends_without_arrival, {.block = block->index}});
  }
}

void ClusterBarrier::pass(WarpRunner& warp) const {
  note_absent_blocks(warp);
  warp.block.happens_before.leave_cluster_barrier(warp.index, last_);
  ++warp.cluster_waits;
  warp.leave_barrier();
}

bool ClusterBarrier::holds(const BlockRunner& block) const { return waiting_.contains(block.rank); }

void ClusterBarrier::report_deadlock() const {
  BadSync facts{BadSync::Why::cluster_barrier_never_fills};
  for (const auto& block : cluster_.runners()) {
    for (const Warp* warp : block->warps()) {
      if (!misses(*warp) || facts.other.site != no_site) continue;
      // The lanes that keep their warp from arriving are those that are not at a barrier.
      facts.other = warp->actor(*std::ranges::min_element(warp->paths(), {}, &Path::state));
    }
  }
  for (const auto& [rank, warps] : waiting_) {
    const Block& block = cluster_.block(rank);
    for_each_lane(warps, [&](unsigned index) {
      for (const Path& path : block.warp(index).paths())
        report_lanes(block.warp(index), path, facts);
    });
  }
}

}  // namespace course::sim
