#include "sim/checks/skipped_sync.hpp"

#include <vector>

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// Whether the lanes at `pc` still have real work to do, and are not just returning early. The
/// compiler merges an early return's last stores with those of the other lanes, so stores count as
/// work only if `stores_count` is set.
bool has_work(const Program& program, std::uint32_t pc, bool stores_count) {
  for (;; ++pc) {
    const Instruction& instruction = program.code[pc];
    if (instruction.flow == Flow::branch && !instruction.guarded && instruction.target > pc) {
      pc = instruction.target - 1;
    } else if (instruction.flow != Flow::next && instruction.flow != Flow::pause) {
      return instruction.flow == Flow::branch;
    } else if (stores_count && instruction.taint_rule == TaintRule::custom) {
      return true;
    }
  }
}

bool is_cluster_barrier(const Instruction& wait) {
  return wait.flow == Flow::barrier && std::bit_cast<BarrierOptions>(wait.options).is_for_cluster();
}

bool leads_to(const Program& program, std::vector<std::uint32_t> from, std::uint32_t goal) {
  std::vector<bool> seen(program.code.size());
  while (!from.empty()) {
    const std::uint32_t pc = from.back();
    from.pop_back();
    if (pc == goal) return true;
    if (seen[pc]) continue;
    seen[pc] = true;
    const Instruction& instruction = program.code[pc];
    if (instruction.flow == Flow::branch) from.push_back(instruction.target);
    const bool leaves = instruction.flow == Flow::branch || instruction.flow == Flow::exit ||
                        instruction.flow == Flow::ret;
    if ((!leaves || instruction.guarded) && pc + 1 < seen.size()) from.push_back(pc + 1);
  }
  return false;
}

}  // namespace

void SkippedSyncCheck::note_wait(const Warp& warp, std::uint32_t pc, LaneMask lanes) {
  lanes_ = 0;
  pc_ = pc;
  if (lanes == warp.alive || looped_apart) return;
  const Program& program = warp.program;
  const Instruction& wait = program.code[pc];
  const unsigned lane = first_lane(lanes);
  const bool masked = wait.flow == Flow::converge;
  if (program.sites[warp.site(wait, lane)].library && !is_cluster_barrier(wait)) return;
  const LaneMask awaited = masked ? warp.get(wait.members, lane) : all_lanes;
  for (const Path& path : warp.paths()) {
    if (path.state != Path::State::ready || (path.lanes & awaited) == 0 ||
        !has_work(program, path.pc, masked))
      continue;
    std::vector<std::uint32_t> places = warp.stacks.calls(lane);
    places.push_back(pc);
    if (!leads_to(program, places, path.pc)) continue;
    // Lanes that leave the loop that holds the barrier may be returning early from inside it.
    if (!masked && leads_to(program, {pc + 1}, pc) && !leads_to(program, {path.pc}, pc)) continue;
    lanes_ |= path.lanes & awaited;
    went_on_at_ = path.pc;
  }
}

void SkippedSyncCheck::check_exit(Warp& warp, LaneMask lanes) const {
  const LaneMask skipped = lanes & lanes_;
  if (skipped == 0) return;
  for (const Path& path : warp.paths()) {
    if (path.pc != pc_ || path.state == Path::State::ready) continue;
    const Actor absent = warp.actor(warp.program.code[went_on_at_], first_lane(skipped));
    const Instruction& wait = warp.program.code[pc_];
    const bool masked = wait.flow == Flow::converge;
    const LaneMask mask = masked ? warp.get(wait.members, first_lane(path.lanes)) : 0;
    using enum BadSync::Why;
    const BadSync::Why why = masked                     ? lanes_skip
                             : is_cluster_barrier(wait) ? cluster_barrier_skipped
                                                        : barrier_skipped;
    for_each_lane(path.lanes, [&](unsigned lane) {
      warp.report(wait, lane, BadSync{why, absent, mask, lanes_});
    });
  }
}

}  // namespace course::sim
