#include "sim/engine/block_runner.hpp"

#include <algorithm>
#include <utility>

namespace course::sim {

BlockRunner::BlockRunner(Core& owner) : Block(owner), barriers(*this) {
  for (unsigned next = 0; next < core.grid.warps_in_block(); ++next)
    warps_.push_back(runners_.emplace_back(std::make_unique<WarpRunner>(*this, next)).get());
}

void BlockRunner::start(std::uint64_t turn) {
  reset(turn);
  barriers.reset();
  warpgroups.reset();
  for (const auto& each : runners_) each->start();
  live_warps_ = runners_.size();
  core.observers.block_start(*this);
}

bool BlockRunner::run_slice() {
  polled = signalled = false;
  slice_began_ = core.instructions;
  for (bool interrupted = false; live_warps_ > 0 && !interrupted;) {
    bool moved = false;
    for (const auto& each : runners_) {
      if (!each->can_run()) continue;
      moved = true;
      interrupted = each->run() || interrupted;
    }
    if (!moved) break_deadlock();
    if (signalled && core.grid.launch.stragglers) break;
  }
  instructions_ += core.instructions - std::exchange(slice_began_, core.instructions);
  return live_warps_ == 0;
}

void BlockRunner::warp_ended() {
  --live_warps_;
  barriers.warp_ended();
  warpgroups.warp_ended();
}

void BlockRunner::break_deadlock() {
  if (std::ranges::any_of(runners_, &WarpRunner::give_up_waiting)) return;
  warpgroups.report_waits();
  for (const auto& each : runners_) {
    for (const Path& path : each->paths())
      core.checks.mistakes.add({each->actor(path), BadSync{BadSync::Why::barrier_never_fills}});
  }
  throw Abort{Fault::deadlock};
}

}  // namespace course::sim
