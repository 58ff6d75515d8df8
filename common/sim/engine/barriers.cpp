#include "sim/engine/barriers.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/cluster_runner.hpp"
#include "sim/program/verify.hpp"

namespace course::sim {
namespace {

BarrierOptions barrier_options(const Instruction& instruction) {
  return std::bit_cast<BarrierOptions>(instruction.options);
}

}  // namespace

void Barriers::reset() {
  plain_pc_ = none;
  for_each_lane(std::exchange(in_use_, 0), [&](unsigned number) {
    barriers_[number] = {};
    clocks_[number] = {};
  });
}

void Barriers::check_same_place(const Barrier& barrier, WarpRunner& warp,
                                const Instruction& instruction, LaneMask lanes) {
  if (barrier.expected != 0 || !barrier_options(instruction).aligned ||
      !barrier_options(*barrier.first).aligned)
    return;
  const Actor here = warp.actor(instruction, first_lane(lanes));
  // Unrolling makes several copies of one line.
  if (here.site == barrier.first_actor.site) return;
  const std::vector<Site>& sites = warp.program.sites;
  if (sites[here.site].location == sites[barrier.first_actor.site].location) return;
  const bool skipped_here = sites[here.site].location < sites[barrier.first_actor.site].location;
  warp.core.checks.mistakes.add(
      {skipped_here ? here : barrier.first_actor,
       BadSync{BadSync::Why::different_barriers, skipped_here ? barrier.first_actor : here}});
}

void Barriers::arrive(WarpRunner& warp) {
  if (warp.paths().size() != 1 || warp.paths().front().pc != plain_pc_)
    return arrive_in_general(warp);
  Barrier& barrier = barriers_[plain_number_];
  if constexpr (verifies_fast_paths) {
    const Instruction& instruction = warp.program.code[plain_pc_];
    const unsigned number =
        warp.get(instruction.source(0), first_lane(warp.alive)) % barriers_.size();
    verify(number == plain_number_ && barrier.first == &instruction && barrier.expected == 0 &&
               instruction.results == 0,
           "the warp joins others at the same plain __syncthreads");
  }
  barrier.waiting |= 1U << warp.index;
  if (++barrier.arrived >= block_.live_warps()) open_if_full(plain_number_);
}

void Barriers::arrive_in_general(WarpRunner& warp) {
  if (std::ranges::any_of(warp.paths(), [&](const Path& path) {
        return barrier_options(warp.program.code[path.pc]).is_for_cluster();
      }))
    return block_.cluster_runner.barrier.reach(warp);
  const Path& leader = warp.paths().front();
  const Instruction& instruction = warp.program.code[leader.pc];
  const unsigned lane = first_lane(leader.lanes);
  const unsigned number = warp.get(instruction.source(0), lane) % barriers_.size();
  Barrier& barrier = barriers_[number];
  if (barrier.first == nullptr) {
    in_use_ |= 1U << number;
    barrier.first = &instruction;
    barrier.first_actor = warp.actor(leader);
    barrier.expected = (warp.get(instruction.source(1), lane) + warp_size - 1) / warp_size;
    if (barrier_options(instruction).mode == BarrierOptions::Mode::sync && barrier.expected == 0 &&
        instruction.source(0).constant) {
      plain_pc_ = leader.pc;
      plain_number_ = number;
    }
  }
  for (const Path& path : warp.paths()) {
    const Instruction& own = warp.program.code[path.pc];
    if (&own != barrier.first) check_same_place(barrier, warp, own, path.lanes);
    if (own.results == 0) continue;
    barrier.threads += std::popcount(path.lanes);
    barrier.votes += std::popcount(path.lanes & warp.test(own.source(2)));
  }
  ++barrier.arrived;
  if (barrier.expected != 0) block_.happens_before.arrive(warp.index, warp.alive, clocks_[number]);
  if (barrier_options(instruction).mode == BarrierOptions::Mode::arrive) {
    warp.leave_barrier();
  } else {
    barrier.waiting |= 1U << warp.index;
  }
  open_if_full(number);
}

void Barriers::warp_ended() {
  for_each_lane(in_use_, [&](unsigned number) { open_if_full(number); });
}

void Barriers::open_if_full(unsigned number) {
  if (barriers_[number].arrived <
      (barriers_[number].expected != 0 ? barriers_[number].expected : block_.live_warps()))
    return;
  const Barrier barrier = std::exchange(barriers_[number], {});
  in_use_ &= ~(1U << number);
  plain_pc_ = none;
  const bool whole_block =
      static_cast<unsigned>(std::popcount(barrier.waiting)) == block_.live_warps() &&
      barrier.arrived == block_.live_warps();
  if (whole_block) {
    block_.happens_before.barrier();
    block_.last_barrier = barrier.first_actor.site;
  }
  block_.core.observers.barrier(block_, number, barrier.waiting);
  for_each_lane(barrier.waiting, [&](unsigned index) {
    WarpRunner& warp = block_.runner(index);
    if (!whole_block || barrier.threads != 0)
      pass_on(barrier, warp, whole_block ? nullptr : &clocks_[number]);
    warp.leave_barrier();
  });
  if (barrier.expected != 0) clocks_[number] = {};
}

void Barriers::pass_on(const Barrier& barrier, WarpRunner& warp, const ThreadClocks* met) {
  if (met != nullptr) block_.happens_before.leave(warp.index, *met);
  for (const Path& path : warp.paths()) {
    const Instruction& own = warp.program.code[path.pc];
    if (own.results == 0) continue;
    const bool needs_all = barrier_options(own).mode == BarrierOptions::Mode::all;
    for_each_lane(path.lanes, [&](unsigned lane) {
      warp.set(own.result(), lane, needs_all ? barrier.votes == barrier.threads : barrier.votes);
    });
  }
}

}  // namespace course::sim
