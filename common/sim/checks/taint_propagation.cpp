#include "sim/checks/taint_propagation.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "sim/checks/non_finite.hpp"
#include "sim/checks/partial_taint.hpp"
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

/// The instruction of an `asm` statement that was to give an unset register its value, or null. It
/// is either in the statement that reads the register, or has a guard that was false.
const Instruction* asm_that_writes(const Program& program, const Instruction& reader, Slot slot) {
  const auto writes = [&](const Instruction& each) {
    return std::ranges::count(std::span(each.operands, each.results), slot) != 0;
  };
  const Instruction *const begin = program.code.data(), *const end = begin + program.code.size();
  if (!program.needs_old_results || &reader < begin || &reader >= end) return nullptr;
  constexpr std::ptrdiff_t nearby = 64;
  for (const Instruction* earlier = &reader; earlier != begin && &reader - earlier < nearby;) {
    if (writes(*--earlier) && earlier->guarded && earlier->needs_old_result) return earlier;
  }
  for (const Instruction* later = &reader; later != end && later - &reader < nearby; ++later) {
    if (!writes(*later)) continue;
    return later->needs_old_result && later->site == reader.site ? later : nullptr;
  }
  return nullptr;
}

/// An unset register has no line of its own, so it gets that of the first instruction that computes
/// with it, or of the `asm` statement that failed to set it.
TaintLabel with_line(Warp& warp, const Instruction& instruction, Slot slot, unsigned lane,
                     bool computes) {
  TaintLabel label = warp.taint.get(slot, lane);
  TaintSources& sources = warp.block.taint_sources;
  if (sources[label].mistake.actor.site != no_site) return label;
  const Instruction* writer = asm_that_writes(warp.program, instruction, slot);
  if (writer == nullptr && !computes) return label;
  TaintSource source = sources[label];
  source.mistake.actor = warp.actor(writer != nullptr ? *writer : instruction, lane);
  auto& facts = std::get<Unwritten>(source.mistake.facts);
  facts.is_asm_output = writer != nullptr && facts.in_register;
  source.may_be_padding = source.may_be_padding && writer == nullptr;
  label.source = sources.add(source).source;
  return label;
}

/// The label that one tainted source gives to the results, if any.
std::optional<TaintLabel> label_passed(Warp& warp, const Instruction& instruction, unsigned source,
                                       unsigned lane) {
  const TaintRule rule = instruction.taint_rule;
  const bool copies = rule == TaintRule::copy || rule == TaintRule::join ||
                      rule == TaintRule::pack || (rule == TaintRule::select && source < 2);
  const Slot slot = instruction.source(source);
  TaintLabel label = with_line(warp, instruction, slot, lane, !copies);
  if (copies) return label;
  label.computed = 1;
  if (!label.is_non_finite()) return label;
  label.format = instruction.makes;
  const bool passes = label.is_non_finite() && instruction.reads != FloatFormat::none &&
                      has_non_finite(warp.get(slot, lane), instruction.reads);
  return passes ? std::optional(label) : std::nullopt;
}

/// Of several sources' labels, the results get the one with the highest rank.
int rank_of(TaintLabel label) { return label.is_non_finite() ? 0 : label.set_bytes != 0 ? 1 : 2; }

}  // namespace

TaintLabel label_at_use(Warp& warp, const Instruction& instruction, Slot slot, unsigned lane) {
  return with_line(warp, instruction, slot, lane, false);
}

void report_taint(Warp& warp, const Instruction& instruction, unsigned lane, TaintLabel label) {
  if (label.is_non_finite()) return;
  Mistake mistake = warp.block.taint_sources[label].mistake;
  if (std::holds_alternative<NonFinite>(mistake.facts)) return;
  if (auto* unwritten = std::get_if<Unwritten>(&mistake.facts)) {
    const Actor user = warp.actor(instruction, lane);
    unwritten->used_at = user.site;
    // Libraries leave registers and members unset on purpose.
    if ((unwritten->in_register || unwritten->in_argument) &&
        warp.program.sites[instruction.site].library)
      return;
    if (mistake.actor.site == no_site) mistake.actor = user;
  }
  warp.core.checks.mistakes.add(mistake);
}

LaneMask check_taint(Warp& warp, const Instruction& instruction, Slot slot, LaneMask lanes) {
  const LaneMask tainted = warp.taint.lanes(slot) & lanes;
  if (tainted == 0) return 0;
  // The only value that an access checks, besides its address, is the operand of an atomic.
  const bool goes_to_memory = instruction.taint_rule == TaintRule::custom && !slot.predicate &&
                              instruction.sources > 1 && slot != instruction.source(0);
  LaneMask reported = 0;
  for_each_lane(tainted, [&](unsigned lane) {
    const TaintLabel label = label_at_use(warp, instruction, slot, lane);
    if (!label.is_non_finite()) {
      report_taint(warp, instruction, lane, label);
      reported |= lane_bit(lane);
    } else if (goes_to_memory) {
      const unsigned bits = is_pair(label.format) ? 32 : element_bits(label.format);
      check_stored_float(warp, instruction, lane, label, warp.get(slot, lane), bits / 8);
    }
  });
  warp.taint.clear(slot, reported);
  return reported;
}

void propagate_taint(Warp& warp, const Instruction& instruction, LaneMask active) {
  const TaintRule rule = instruction.taint_rule;
  if (rule == TaintRule::custom) return;
  LaneMask tainted = 0;
  Lanes<TaintLabel> labels;
  for (unsigned source = 0; source < instruction.sources; ++source) {
    if (rule == TaintRule::use) {
      check_taint(warp, instruction, instruction.source(source), active);
      continue;
    }
    if (instruction.results == 0) return;
    for_each_lane(lanes_that_propagate(warp, instruction, source, active), [&](unsigned lane) {
      const bool has_one = (tainted & lane_bit(lane)) != 0;
      if (has_one && rank_of(labels[lane]) == 2) return;
      const auto label = label_passed(warp, instruction, source, lane);
      if (!label || (has_one && rank_of(*label) <= rank_of(labels[lane]))) return;
      labels[lane] = *label;
      tainted |= lane_bit(lane);
    });
  }

  LaneMask by_bytes = 0;
  for_each_lane(rule != TaintRule::select ? tainted : 0, [&](unsigned lane) {
    const int rank = rank_of(labels[lane]);
    if (rank == 1 || (rank == 2 && rule == TaintRule::join)) by_bytes |= lane_bit(lane);
  });
  // An instruction that involves other lanes cannot be tried out, and takes such a value as set.
  const bool can_try = instruction.flow == Flow::next && rule != TaintRule::pack;
  if (by_bytes != 0 && can_try) propagate_by_bytes(warp, instruction, by_bytes, labels);
  warp.taint.clear_results(instruction, can_try ? active & ~by_bytes : active);
  for_each_lane(tainted & ~by_bytes, [&](unsigned lane) {
    for (unsigned result = 0; result < instruction.results; ++result)
      warp.taint.mark(instruction.result(result), lane_bit(lane), labels[lane]);
  });
}

}  // namespace course::sim
