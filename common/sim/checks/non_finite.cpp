#include "sim/checks/non_finite.hpp"

#include <algorithm>
#include <span>

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

struct FloatLanes {
  LaneMask non_finite = 0, nan = 0;
};

template <class W>
LaneMask non_finite_lanes(const W* words, FloatFormat format) {
  const auto low = static_cast<W>(exponent_mask(format));
  const W high = is_pair(format) ? low << 16 : low;
  return lanes_where(
      [&](unsigned lane) { return std::min<W>(~words[lane] & low, ~words[lane] & high) == 0; });
}

template <class W>
FloatLanes classify_floats(const W* words, FloatFormat format) {
  const LaneMask non_finite = non_finite_lanes(words, format);
  if (non_finite == 0) return {};
  const auto infinity = static_cast<W>(exponent_mask(format));
  const W magnitude = infinity | (infinity - 1);
  const unsigned high = is_pair(format) ? 16 : 0;
  return {non_finite, lanes_where([&](unsigned lane) {
            return std::max<W>(words[lane] & magnitude, words[lane] >> high & magnitude) > infinity;
          })};
}

FloatLanes classify_floats(const Warp& warp, Slot slot, FloatFormat format) {
  return slot.wide ? classify_floats(warp.read<std::uint64_t>(slot), format)
                   : classify_floats(warp.read<std::uint32_t>(slot), format);
}

NonFinite facts_of_result(const Warp& warp, const Instruction& instruction, unsigned lane,
                          std::uint64_t result, std::span<const Slot> operands) {
  const unsigned half = is_non_finite(result, instruction.makes) ? 0 : 16;
  NonFinite facts{.operation = instruction.float_operation,
                  .format = instruction.makes,
                  .result = float_value(result >> half, instruction.makes)};
  // A conversion to a pair takes the high half first.
  if (facts.operation == FloatOperation::convert && operands.size() == 2)
    operands = operands.subspan(half == 0 ? 1 : 0, 1);
  for (const Slot operand : operands.first(std::min(operands.size(), facts.operands.size()))) {
    facts.operands[facts.operand_count++] = float_value(
        warp.get(operand, lane) >> (is_pair(instruction.reads) ? half : 0), instruction.reads);
  }
  if (facts.operation == FloatOperation::scaled_logarithm) {
    facts.operation = FloatOperation::logarithm;
    facts.operands[0] *= 0x1p-54;
  }
  return facts;
}

template <class W>
void taint_new_results(Warp& warp, const Instruction& instruction, LaneMask lanes, Slot result,
                       const W* results, std::span<const Slot> operands) {
  const FloatLanes after = classify_floats(results, instruction.makes);
  if ((after.non_finite & lanes) == 0) return;
  FloatLanes before;
  for (const Slot operand : operands) {
    const FloatLanes one = classify_floats(warp, operand, instruction.reads);
    before = {before.non_finite | one.non_finite, before.nan | one.nan};
  }
  const LaneMask from_finite = lanes & after.non_finite & ~before.non_finite;
  // An infinity may be meant, as in a mask. The NaN that inf - inf makes of it is not.
  const LaneMask from_infinite = lanes & after.nan & ~before.nan;
  for_each_lane(from_finite | from_infinite, [&](unsigned lane) {
    if ((warp.taint.lanes(result) & lane_bit(lane)) != 0) {
      // A library function and its argument say more than one of its inner steps.
      const bool says_more = is_library_function(instruction.float_operation) &&
                             !operands.empty() && (from_finite & lane_bit(lane)) != 0;
      if (!says_more || !warp.taint.get(result, lane).is_non_finite()) return;
    }
    TaintLabel label = warp.block.taint_sources.add(
        {{warp.actor(instruction, lane),
          facts_of_result(warp, instruction, lane, results[lane], operands)}});
    label.format = instruction.makes;
    warp.taint.mark(result, lane_bit(lane), label);
  });
}

template <class W>
void watch_words(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Slot result = instruction.source(0);
  const W* results = warp.read<W>(result);
  if ((non_finite_lanes(results, instruction.makes) & lanes) == 0) [[likely]]
    return;
  taint_new_results(warp, instruction, lanes, result, results,
                    {instruction.operands + 1, instruction.sources - 1U});
}

}  // namespace

void taint_non_finite(const Instruction& instruction, Registers& registers, LaneMask lanes,
                      const std::uint32_t* results) {
  taint_new_results(warp_of(registers), instruction, lanes, instruction.result(), results,
                    {&instruction.source(0), instruction.sources});
}

void taint_non_finite(const Instruction& instruction, Registers& registers, LaneMask lanes,
                      const std::uint64_t* results) {
  taint_new_results(warp_of(registers), instruction, lanes, instruction.result(), results,
                    {&instruction.source(0), instruction.sources});
}

void watch_result(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  if (instruction.source(0).wide)
    return watch_words<std::uint64_t>(warp_of(registers), instruction, lanes);
  watch_words<std::uint32_t>(warp_of(registers), instruction, lanes);
}

void check_stored_float(Warp& warp, const Instruction& instruction, unsigned lane, TaintLabel label,
                        std::uint64_t bits, std::uint32_t bytes) {
  const unsigned width = element_bits(label.format);
  bool found = false;
  for (unsigned shift = 0; shift + width <= 8 * bytes; shift += width)
    found = found || is_non_finite(bits >> shift, label.format);
  if (!found) return;
  Mistake origin = warp.block.taint_sources[label].mistake;
  std::get<NonFinite>(origin.facts).stored_at = warp.site(instruction, lane);
  warp.core.checks.mistakes.add(origin);
}

}  // namespace course::sim
