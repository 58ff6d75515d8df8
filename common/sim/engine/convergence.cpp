// How the lanes of a warp meet at an instruction with a mask, such as a shuffle.

#include <algorithm>
#include <utility>

#include "sim/checks/taint_propagation.hpp"
#include "sim/engine/block_runner.hpp"

namespace course::sim {
namespace {

/// Lanes can meet at different copies of one instruction, as in the two arms of an `if`.
bool can_meet(const Instruction& a, const Instruction& b) {
  if (&a == &b) return true;
  return a.run == b.run && a.options == b.options && a.results == b.results &&
         a.sources == b.sources && a.results + a.sources <= fixed::scratch_slots &&
         a.counter != CounterKind::matrix;
}

}  // namespace

LaneMask WarpRunner::with_mask(const Instruction& instruction, LaneMask mask) const {
  const LaneMask* masks = read<LaneMask>(instruction.members);
  return lanes_where([&](unsigned lane) { return masks[lane] == mask; });
}

bool WarpRunner::are_all_here(const Instruction& instruction, LaneMask lanes) const {
  const LaneMask mask = get(instruction.members, first_lane(lanes));
  return (mask & alive) == lanes && (with_mask(instruction, mask) & lanes) == lanes;
}

void WarpRunner::run_together(const Instruction& instruction, LaneMask lanes) {
  // Cooperative groups' own barriers pass on with a shuffle what one lane has acquired.
  const bool orders_memory =
      !instruction.only_passes_values ||
      (program.orders_some_threads && program.sites[site(instruction, first_lane(lanes))].library);
  if (orders_memory) block.happens_before.sync_warp(index, lanes, alive);
  if (taint.any()) propagate_taint(*this, instruction, lanes);
  instruction.run(instruction, *this, lanes);
}

void WarpRunner::run_across_paths(const Instruction& model, LaneMask lanes) {
  std::array<Slot, fixed::scratch_slots> slots;
  const unsigned count = model.results + model.sources;
  for (unsigned operand = 0; operand < count; ++operand) {
    const Slot like = model.operands[operand];
    slots[operand] = {
        .offset = fixed::scratch(operand).offset, .wide = like.wide, .predicate = like.predicate};
  }
  const auto move = [&](Slot to, Slot from, unsigned lane) {
    set(to, lane, get(from, lane));
    taint.clear(to, lane_bit(lane));
    if ((taint.lanes(from) & lane_bit(lane)) != 0)
      taint.mark(to, lane_bit(lane), taint.get(from, lane));
  };
  const auto for_each_waiting = [&](auto visit) {
    for (const Path& path : paths_)
      for_each_lane(path.lanes & lanes, [&](unsigned lane) { visit(program.code[path.pc], lane); });
  };
  for_each_waiting([&](const Instruction& own, unsigned lane) {
    for (unsigned operand = model.results; operand < count; ++operand)
      move(slots[operand], own.operands[operand], lane);
  });
  Instruction joint = model;
  joint.operands = slots.data();
  run_together(joint, lanes);
  for_each_waiting([&](const Instruction& own, unsigned lane) {
    for (unsigned operand = 0; operand < model.results; ++operand)
      move(own.operands[operand], slots[operand], lane);
  });
}

bool WarpRunner::converge(bool by_force) {
  for (const Path& path : paths_) {
    if (path.state != Path::State::converging) continue;
    const Instruction& instruction = program.code[path.pc];
    for (LaneMask left = path.lanes; left != 0;) {
      const unsigned lane = first_lane(left);
      const LaneMask mask = get(instruction.members, lane);
      LaneMask present = 0;
      for (const Path& other : paths_) {
        if (other.state != Path::State::converging ||
            !can_meet(instruction, program.code[other.pc]))
          continue;
        present |= other.lanes & with_mask(program.code[other.pc], mask);
      }
      left &= ~present;
      const LaneMask missing = mask & alive & ~present;
      if (missing != 0 && !by_force) continue;

      for_each_lane(present & ~mask, [&](unsigned stranger) {
        report(instruction, stranger, BadSync{.why = BadSync::Why::not_in_mask, .mask = mask});
      });
      if (missing != 0) {
        const Path& elsewhere = *std::ranges::find_if(
            paths_, [&](const Path& other) { return (other.lanes & missing) != 0; });
        const Actor absent =
            actor(program.code[elsewhere.pc], first_lane(elsewhere.lanes & missing));
        for_each_lane(present, [&](unsigned waiting) {
          report(instruction, waiting, BadSync{BadSync::Why::lanes_missing, absent, mask, missing});
        });
      }
      if ((present & ~path.lanes) == 0) {
        run_together(instruction, present);
      } else {
        run_across_paths(instruction, present);
      }
      for (const Path& before : std::exchange(paths_, {})) {
        park(before.pc, before.lanes & ~present, before.state);
        park(before.pc + 1, before.lanes & present);
      }
      return true;
    }
  }
  return false;
}

bool WarpRunner::give_up_waiting() {
  if (!converge(true)) return false;
  can_run_ = true;
  return true;
}

}  // namespace course::sim
