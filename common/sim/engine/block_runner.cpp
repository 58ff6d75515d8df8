#include "sim/engine/block_runner.hpp"

#include <algorithm>
#include <utility>

#include "sim/checks/async_hazards.hpp"
#include "sim/checks/peers.hpp"
#include "sim/engine/cluster_runner.hpp"

namespace course::sim {

BlockRunner::BlockRunner(Core& owner, ClusterRunner& member_of, unsigned own_rank)
    : Block(owner, member_of, own_rank), cluster_runner(member_of), barriers(*this) {
  for (unsigned next = 0; next < core.grid.warps_in_block(); ++next)
    warps_.push_back(runners_.emplace_back(std::make_unique<WarpRunner>(*this, next)).get());
}

void BlockRunner::start(std::uint64_t turn) {
  reset(turn);
  barriers.reset();
  warpgroups.reset();
  for (const auto& each : runners_) each->start();
  live_warps_ = runners_.size();
  has_worked_ = false;
}

bool BlockRunner::run_slice() {
  polled = signalled = false;
  slice_began_ = core.instructions;
  changes_before_slice_ = core.changes;
  for (bool interrupted = false; live_warps_ > 0 && !interrupted;) {
    bool moved = false;
    for (const auto& each : runners_) {
      if (!each->can_run()) continue;
      moved = true;
      interrupted = each->run() || interrupted;
    }
    if (!moved && waits_for_peers()) {
      polled = core.instructions == slice_began_;
      break;
    }
    if (!moved) break_deadlock();
    if (signalled && core.grid.launch.stragglers) break;
  }
  instructions_ += core.instructions - std::exchange(slice_began_, core.instructions);
  has_worked_ = has_worked_ || core.changes != changes_before_slice_;
  return live_warps_ == 0;
}

void BlockRunner::warp_ended() {
  --live_warps_;
  has_worked_ = has_worked_ || core.changes != changes_before_slice_;
  barriers.warp_ended();
  warpgroups.warp_ended();
  cluster_runner.barrier.warp_ended();
  if (live_warps_ != 0) return;
  has_ended = true;
  if (core.grid.program.uses_async_proxy) check_pending_at_end(*this);
  if (has_peers()) check_visits_are_over(*this);
}

bool BlockRunner::waits_for_peers() const {
  if (!cluster_runner.barrier.holds(*this)) return false;
  const auto any_peer = [&](auto test) {
    return std::ranges::any_of(cluster_runner.runners(), [&](const auto& peer) {
      return peer.get() != this && std::ranges::any_of(peer->runners_, test);
    });
  };
  return any_peer(&WarpRunner::can_run) || any_peer(&WarpRunner::give_up_waiting);
}

void BlockRunner::break_deadlock() {
  if (std::ranges::any_of(runners_, &WarpRunner::give_up_waiting)) return;
  warpgroups.report_waits();
  if (cluster_runner.barrier.holds(*this)) {
    cluster_runner.barrier.report_deadlock();
    throw Abort{Fault::deadlock};
  }
  for (const auto& each : runners_) {
    for (const Path& path : each->paths())
      core.checks.mistakes.add({each->actor(path), BadSync{BadSync::Why::barrier_never_fills}});
  }
  throw Abort{Fault::deadlock};
}

}  // namespace course::sim
