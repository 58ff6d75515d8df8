// How values that were never set pass through a wgmma. A correct kernel may multiply rows or
// columns that hold nothing, if it drops their results.

#include "sim/machine/block.hpp"
#include "sim/ops/matrix/wgmma.hpp"

namespace course::sim::matrix {
namespace {

/// The label of a lane of a register, unless it only follows a NaN or an infinity.
std::optional<TaintLabel> taint_of(const Warp& warp, Slot slot, unsigned lane) {
  if ((warp.taint.lanes(slot) & lane_bit(lane)) == 0) return std::nullopt;
  const TaintLabel label = warp.taint.get(slot, lane);
  return label.is_non_finite() ? std::nullopt : std::optional(label);
}

bool is_unset_register(const Warp& warp, TaintLabel label) {
  const auto* unwritten = std::get_if<Unwritten>(&warp.block.taint_sources[label].mistake.facts);
  return unwritten != nullptr && unwritten->in_register;
}

void take_taints_from_registers(const Warp& warp, const Instruction& wgmma, TileRead& a) {
  for (unsigned index = 0; index < a_registers; ++index) {
    const Slot slot = wgmma.source(a_source + index);
    for_each_lane(warp.taint.lanes(slot), [&](unsigned lane) {
      a.taints.resize(a.lines.size());
      if (const auto label = taint_of(warp, slot, lane)) a.taints[index % 2 * 8 + lane / 4] = label;
    });
  }
}

}  // namespace

void propagate_wgmma_taint(Warp& warp, const Instruction& wgmma, TileRead& a, const TileRead& b) {
  if (has_a_in_registers(wgmma)) take_taints_from_registers(warp, wgmma, a);
  const bool adds = warp.test(wgmma.source(scale_source)) != 0;
  const bool has_tainted_factor = !a.taints.empty() || !b.taints.empty();
  const unsigned step = std::bit_cast<WgmmaOptions>(wgmma.options).d == Element::f16 ? 2 : 1;
  Lanes<std::optional<TaintLabel>> never_cleared;
  for (unsigned result = 0; result < wgmma.results; ++result) {
    const Slot slot = wgmma.result(result);
    if (!adds) warp.taint.clear(slot, all_lanes);
    for_each_lane(has_tainted_factor ? all_lanes : warp.taint.lanes(slot), [&](unsigned lane) {
      std::optional<TaintLabel> label = taint_of(warp, slot, lane);
      if (label && is_unset_register(warp, *label)) {
        if (!never_cleared[lane]) {
          never_cleared[lane] = warp.block.taint_sources.add(
              {{warp.actor(wgmma, lane),
                WarpgroupMisuse{.why = WarpgroupMisuse::Why::unset_accumulator}}});
        }
        label = never_cleared[lane];
      }
      const auto [row, column] = accumulator_position(lane, result * step);
      if (!label && !a.taints.empty()) label = a.taints[row];
      // A pair of halves counts as set if either of them is.
      if (!label && !b.taints.empty() && b.taints[column + step - 1]) label = b.taints[column];
      warp.taint.clear(slot, lane_bit(lane));
      if (label)
        warp.taint.mark(slot, lane_bit(lane), TaintLabel{.source = label->source, .computed = 1});
    });
  }
}

}  // namespace course::sim::matrix
