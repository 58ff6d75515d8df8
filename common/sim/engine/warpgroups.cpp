#include "sim/engine/warpgroups.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/block_runner.hpp"

namespace course::sim {
namespace {

using Purpose = MeetingOptions::Purpose;
using Why = WarpgroupMisuse::Why;

constexpr std::uint32_t whole_group = (1U << warps_in_group) - 1;

Purpose purpose_of(const Instruction& meeting) {
  return std::bit_cast<MeetingOptions>(meeting.options).purpose;
}

unsigned first_of_group(unsigned warp) { return warp / warps_in_group * warps_in_group; }

}  // namespace

void Warpgroups::reset() {
  at_wgmma_ = short_ = 0;
  gained_ = {};
}

const Instruction& Warpgroups::meeting_of(unsigned warp) const {
  return block_.core.grid.program.code[block_.warp(warp).paths().front().pc];
}

void Warpgroups::abort(unsigned warp, const WarpgroupMisuse& facts, Fault fault) {
  block_.warp(warp).report(meeting_of(warp), 0, facts);
  throw Abort{fault};
}

bool Warpgroups::arrive(WarpRunner& warp) {
  const auto met = std::ranges::find_if(warp.paths(), [&](const Path& path) {
    return warp.program.code[path.pc].flow == Flow::warpgroup;
  });
  if (met == warp.paths().end()) return false;
  check_whole(warp, *met);
  const Purpose purpose = purpose_of(meeting_of(warp.index));
  if (purpose == Purpose::multiply) {
    at_wgmma_ |= 1U << warp.index;
    open_if_full(first_of_group(warp.index));
  } else if (purpose > Purpose::multiply) {
    resize_registers(warp, purpose == Purpose::more_registers);
  } else {
    warp.leave_barrier();
  }
  return true;
}

void Warpgroups::warp_ended() {
  for_each_lane(at_wgmma_, [&](unsigned warp) { open_if_full(first_of_group(warp)); });
}

void Warpgroups::check_whole(WarpRunner& warp, const Path& met) {
  if (met.lanes == all_lanes) return;
  const Instruction& meeting = warp.program.code[met.pc];
  const unsigned absent = first_lane(~met.lanes);
  WarpgroupMisuse facts{.why = Why::lanes_missing,
                        .is_setmaxnreg = purpose_of(meeting) > Purpose::multiply,
                        .thread = warp.thread(absent)};
  for (const Path& path : warp.paths()) {
    if ((path.lanes & lane_bit(absent)) != 0) facts.other_site = warp.actor(path).site;
  }
  warp.report(meeting, first_lane(met.lanes), facts);
  // A GPU gives no error, and nothing says what it computes.
  throw Abort{Fault::none};
}

void Warpgroups::open_if_full(unsigned first) {
  const std::uint32_t present = at_wgmma_ >> first & whole_group;
  if (present == 0) return;
  for_each_lane(whole_group & ~present, [&](unsigned place) {
    const unsigned absent = first + place;
    if (absent < block_.warps().size() && block_.warp(absent).alive != 0) return;
    abort(first + first_lane(present), {.why = Why::warp_missing, .thread = absent * warp_size},
          Fault::illegal_instruction);
  });
  if (present != whole_group) return;
  check_agreement(first);

  // Once for each batch is enough: between its wgmmas the warps make no accesses that matter.
  VectorClock past;
  for_each_lane(whole_group << first, [&](unsigned warp) {
    if (!std::exchange(block_.warp(warp).warpgroup.begins_batch, false)) return;
    block_.core.checks.clocks.factory.join(past, block_.happens_before.past_of(warp, all_lanes));
  });
  at_wgmma_ &= ~(whole_group << first);
  for_each_lane(whole_group << first, [&](unsigned warp) {
    block_.warp(warp).warpgroup.past = past;
    block_.runner(warp).leave_barrier();
  });
}

void Warpgroups::check_agreement(unsigned first) {
  const Warp& leader = block_.warp(first);
  const Instruction& model = meeting_of(first);
  for_each_lane(whole_group << first, [&](unsigned index) {
    const Warp& warp = block_.warp(index);
    const Instruction& own = meeting_of(index);
    if (own.offset != model.offset || own.sources != model.sources) {
      abort(first,
            {.why = Why::instructions_differ,
             .thread = warp.thread(0),
             .other_site = warp.site(own, 0)},
            Fault::illegal_instruction);
    }
    for (unsigned source = 0; source < model.sources; ++source) {
      const std::uint64_t wanted = leader.get(model.source(source), 0);
      const LaneMask differing =
          lanes_where([&](unsigned lane) { return warp.get(own.source(source), lane) != wanted; });
      if (differing == 0) continue;
      const unsigned lane = first_lane(differing);
      block_.warp(first).report(
          model, 0,
          WarpgroupMisuse{.why = Why::operands_differ,
                          .operand = "dBA"[source],
                          .thread = warp.thread(lane),
                          .value = static_cast<std::int64_t>(warp.get(own.source(source), lane)),
                          .limit = static_cast<std::int64_t>(wanted)});
      return;
    }
  });
}

void Warpgroups::resize_registers(WarpRunner& warp, bool more) {
  const int at_launch = static_cast<int>(block_.core.grid.launch.movable_registers);
  if (at_launch == 0) return warp.leave_barrier();
  const int held = at_launch + gained_[warp.index], wanted = meeting_of(warp.index).offset;
  if (more ? wanted < held : wanted > held) {
    abort(warp.index, {.why = Why::registers_wrong_way, .value = wanted, .limit = held},
          Fault::illegal_instruction);
  }
  short_ |= 1U << warp.index;
  grant_registers();
}

// An SM has four register files. Each serves every fourth warp, and has a pool of its own.
void Warpgroups::grant_registers() {
  const int at_launch = static_cast<int>(block_.core.grid.launch.movable_registers);
  for (LaneMask left = short_; left != 0;) {
    const unsigned warp = first_lane(left);
    left &= left - 1;
    const int gain = meeting_of(warp).offset - at_launch;
    int in_pool = 0;
    for (unsigned other = warp % warps_in_group; other < block_.warps().size();
         other += warps_in_group) {
      if (other != warp) in_pool -= gained_[other];
    }
    if (gain > in_pool) continue;
    gained_[warp] = gain;
    left = short_ &= ~(1U << warp);
    block_.runner(warp).leave_barrier();
  }
}

void Warpgroups::report_waits() {
  const int at_launch = static_cast<int>(block_.core.grid.launch.movable_registers);
  for_each_lane(short_, [&](unsigned warp) {
    block_.warp(warp).report(meeting_of(warp), 0,
                             WarpgroupMisuse{.why = Why::registers_never_free,
                                             .value = meeting_of(warp).offset,
                                             .limit = at_launch + gained_[warp]});
  });
  for_each_lane(at_wgmma_, [&](unsigned warp) {
    const unsigned first = first_of_group(warp);
    const Warp& absent = block_.warp(first + first_lane(~at_wgmma_ >> first));
    block_.warp(warp).report(
        meeting_of(warp), 0,
        WarpgroupMisuse{.why = Why::warp_never_comes,
                        .thread = absent.thread(0),
                        .other_site = absent.actor(absent.paths().front()).site});
  });
}

}  // namespace course::sim
