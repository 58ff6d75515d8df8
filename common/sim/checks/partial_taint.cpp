#include "sim/checks/partial_taint.hpp"

#include <vector>

namespace course::sim {
namespace {

struct ProbedOperand {
  Slot slot;
  Lanes<std::uint64_t> saved{};
  Lanes<std::uint64_t> tainted_bits{};  ///< Of a source.
  Lanes<std::uint64_t> with_zeros{};    ///< Of a result.
};

std::uint64_t tainted_bits_of(TaintLabel label) {
  std::uint64_t bits = 0;
  for (unsigned byte = 0; byte < 8 && !label.is_non_finite(); ++byte)
    bits |= (label.set_bytes >> byte & 1) == 0 ? std::uint64_t{0xff} << 8 * byte : 0;
  return bits;
}

/// The bytes of a result that count as set, given the bits that the tainted bytes changed. A moved
/// byte that keeps some of its bits holds a bit-field that has been set.
std::uint8_t set_bytes_of(std::uint64_t changed, const Instruction& instruction, Slot result) {
  if (result.predicate) return changed != 0 ? 0 : 0xff;
  const unsigned whole = result.wide ? 8 : 4;
  const unsigned bytes = instruction.has_short_results ? 2 : whole;
  std::uint8_t set = 0xff;
  for (unsigned byte = 0; byte < bytes; ++byte) {
    const auto bits = static_cast<std::uint8_t>(changed >> 8 * byte);
    if (instruction.taint_rule == TaintRule::compute ? bits != 0 : bits == 0xff)
      set &= ~(1U << byte);
  }
  return static_cast<std::uint8_t>(set << (8 - bytes)) == 0 ? 0 : set;
}

}  // namespace

void propagate_by_bytes(Warp& warp, const Instruction& instruction, LaneMask lanes,
                        const Lanes<TaintLabel>& labels) {
  std::vector<ProbedOperand> results, sources;
  const auto save = [&](std::vector<ProbedOperand>& list, Slot slot) -> ProbedOperand& {
    ProbedOperand& operand = list.emplace_back(slot);
    for_each_lane(lanes, [&](unsigned lane) { operand.saved[lane] = warp.get(slot, lane); });
    return operand;
  };
  for (unsigned index = 0; index < instruction.results; ++index)
    save(results, instruction.result(index));
  for (unsigned index = 0; index < instruction.sources; ++index) {
    const Slot slot = instruction.source(index);
    const LaneMask tainted = slot.predicate ? 0 : warp.taint.lanes(slot) & lanes;
    if (tainted == 0) continue;
    ProbedOperand& source = save(sources, slot);
    for_each_lane(tainted, [&](unsigned lane) {
      source.tainted_bits[lane] = tainted_bits_of(warp.taint.get(slot, lane));
    });
  }
  const auto fill = [&](const std::vector<ProbedOperand>& list, std::uint64_t filling) {
    for (const ProbedOperand& operand : list) {
      for_each_lane(lanes, [&](unsigned lane) {
        const std::uint64_t bits = operand.tainted_bits[lane];
        warp.set(operand.slot, lane, (operand.saved[lane] & ~bits) | (filling & bits));
      });
    }
  };
  const auto run_with = [&](std::uint64_t filling) {
    fill(results, 0);
    fill(sources, filling);
    instruction.run(instruction, warp, lanes);
  };

  run_with(0);
  for (ProbedOperand& result : results)
    for_each_lane(lanes,
                  [&](unsigned lane) { result.with_zeros[lane] = warp.get(result.slot, lane); });
  run_with(~std::uint64_t{0});
  warp.taint.clear_results(instruction, lanes);
  for (const ProbedOperand& result : results) {
    for_each_lane(lanes, [&](unsigned lane) {
      TaintLabel label = labels[lane];
      label.set_bytes = set_bytes_of(result.with_zeros[lane] ^ warp.get(result.slot, lane),
                                     instruction, result.slot);
      if (label.set_bytes != 0xff) warp.taint.mark(result.slot, lane_bit(lane), label);
    });
  }
  for (const auto* list : {&results, &sources}) {
    for (const ProbedOperand& operand : *list)
      for_each_lane(lanes,
                    [&](unsigned lane) { warp.set(operand.slot, lane, operand.saved[lane]); });
  }
}

}  // namespace course::sim
