#include "sim/checks/taint_propagation.hpp"

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// The lanes in which one source is tainted and can affect the result.
LaneMask lanes_that_propagate(const Warp& warp, const Instruction& instruction, unsigned source,
                              LaneMask active) {
  const LaneMask tainted = warp.taint.lanes(instruction.source(source)) & active;
  if (tainted == 0) return 0;
  LaneMask decided = 0;
  for (unsigned index = 0; index < instruction.sources; ++index) {
    const Slot other = instruction.source(index);
    if (instruction.taint_rule == TaintRule::pack) decided |= ~warp.taint.lanes(other);
    if (!other.predicate) continue;
    if (instruction.taint_rule == TaintRule::logical_and)
      decided |= ~warp.taint.lanes(other) & ~warp.test(other);
    if (instruction.taint_rule == TaintRule::logical_or)
      decided |= ~warp.taint.lanes(other) & warp.test(other);
  }
  if (instruction.taint_rule == TaintRule::select && source < 2) {
    const LaneMask first = warp.test(instruction.source(2));
    decided = source == 0 ? ~first : first;
  }
  // A lane's part of a matrix product comes from other lanes, and may be a part that is dropped.
  if (instruction.flow == Flow::converge && instruction.counter == CounterKind::matrix &&
      tainted != active)
    return 0;
  return tainted & ~decided;
}

}  // namespace

void report_taint(Warp& warp, const Instruction& instruction, unsigned lane, TaintLabel label) {
  Mistake mistake = warp.block.taint_sources[label].mistake;
  if (auto* unwritten = std::get_if<Unwritten>(&mistake.facts)) {
    const Actor user = warp.actor(instruction, lane);
    unwritten->used_at = user.site;
    if (unwritten->in_register) {
      // Libraries leave registers unset on purpose.
      if (warp.program.sites[instruction.site].library) return;
      mistake.actor = user;
    }
  }
  warp.core.checks.mistakes.add(mistake);
}

LaneMask check_taint(Warp& warp, const Instruction& instruction, Slot slot, LaneMask lanes) {
  const LaneMask tainted = warp.taint.lanes(slot) & lanes;
  if (tainted == 0) return 0;
  for_each_lane(tainted, [&](unsigned lane) {
    report_taint(warp, instruction, lane, warp.taint.get(slot, lane));
  });
  warp.taint.clear(slot, tainted);
  return tainted;
}

void propagate_taint(Warp& warp, const Instruction& instruction, LaneMask active) {
  if (instruction.taint_rule == TaintRule::custom) return;
  LaneMask tainted = 0;
  Lanes<TaintLabel> labels;
  for (unsigned source = 0; source < instruction.sources; ++source) {
    const Slot slot = instruction.source(source);
    if (instruction.taint_rule == TaintRule::use) {
      check_taint(warp, instruction, slot, active);
      continue;
    }
    const bool copies = instruction.taint_rule == TaintRule::copy ||
                        instruction.taint_rule == TaintRule::pack ||
                        (instruction.taint_rule == TaintRule::select && source < 2);
    const LaneMask more = lanes_that_propagate(warp, instruction, source, active) & ~tainted;
    for_each_lane(more, [&](unsigned lane) {
      labels[lane] = warp.taint.get(slot, lane);
      if (!copies) labels[lane].computed = 1;
    });
    tainted |= more;
  }
  warp.taint.clear_results(instruction, active);
  for_each_lane(tainted, [&](unsigned lane) {
    for (unsigned result = 0; result < instruction.results; ++result)
      warp.taint.mark(instruction.result(result), lane_bit(lane), labels[lane]);
  });
}

}  // namespace course::sim
