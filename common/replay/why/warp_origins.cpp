#include "replay/why/warp_origins.hpp"

#include <algorithm>
#include <ranges>

namespace course::replay {
namespace {

constexpr unsigned index_registers = 6;  ///< threadIdx and blockIdx

Column all_from(Origin origin) {
  Column column;
  column.fill(origin.bits);
  return column;
}

}  // namespace

WarpOrigins::WarpOrigins(const sim::Warp& warp, const sim::Kernel& kernel)
    : warp_(warp), kernel_(kernel), registers_(warp.program.register_bytes / sim::slot_alignment) {
  for (unsigned index = 0; index < index_registers; ++index)
    set(sim::fixed::narrow(index), sim::all_lanes,
        all_from(Origin::of(Origin::Kind::built_in, index)));
}

Origin WarpOrigins::of_constant(const sim::Slot& slot) const {
  for (const sim::LaunchConstant& constant : warp_.program.launch_constants) {
    if (constant.slot.offset != slot.offset) continue;
    if (constant.argument) {
      const auto after = std::ranges::upper_bound(kernel_.parameters, constant.offset, {},
                                                  &sim::Parameter::offset);
      return Origin::of(Origin::Kind::argument, after - kernel_.parameters.begin() - 1);
    }
    if (constant.offset < 2 * sizeof(sim::Dim3))
      return Origin::of(Origin::Kind::built_in, index_registers + constant.offset / 4);
  }
  return Origin::of(Origin::Kind::literal);
}

Column WarpOrigins::of(const sim::Slot& slot) const {
  return slot.constant ? all_from(of_constant(slot))
                       : registers_[slot.offset / sim::slot_alignment];
}

void WarpOrigins::set(const sim::Slot& slot, sim::LaneMask lanes, const Column& origins) {
  Column& held = registers_[slot.offset / sim::slot_alignment];
  sim::for_each_lane(lanes, [&](unsigned lane) { held[lane] = origins[lane]; });
}

void WarpOrigins::set(const sim::Slot& slot, sim::LaneMask lanes, std::uint64_t step,
                      unsigned part) {
  Column& held = registers_[slot.offset / sim::slot_alignment];
  const Origin first = Origin::of(Origin::Kind::step, step, part);
  sim::for_each_lane(lanes, [&](unsigned lane) { held[lane] = first.bits + lane; });
}

const sim::Routine& WarpOrigins::routine_of(const sim::Instruction& instruction) const {
  const std::size_t pc = &instruction - warp_.program.code.data();
  return *std::prev(std::ranges::upper_bound(warp_.program.routines, pc, {}, &sim::Routine::entry));
}

std::size_t WarpOrigins::in_stack(unsigned lane, sim::FrameRange range) const {
  return warp_.stacks.offset(lane, range) - lane * warp_.stacks.stride();
}

void WarpOrigins::leave(const sim::Instruction& instruction, sim::LaneMask lanes) {
  const bool calls = instruction.flow == sim::Flow::call;
  const sim::Routine& routine = routine_of(instruction);
  (calls ? calling_ : returning_) |= lanes;
  sim::for_each_lane(lanes, [&](unsigned lane) {
    carried_[lane].clear();
    for (const sim::FrameRange range :
         calls ? warp_.program.calls[instruction.target].arguments : routine.results) {
      std::vector<Origin>& bytes = carried_[lane].emplace_back();
      for (std::size_t byte = 0; byte < range.bytes; ++byte)
        bytes.push_back(stacks_[lane].at(in_stack(lane, range) + byte));
    }
    if (!calls) return;
    for (const sim::Slot slot : routine.saved)
      saved_[lane].push_back(registers_[slot.offset / sim::slot_alignment][lane]);
  });
}

void WarpOrigins::arrive(const sim::Instruction& instruction, sim::LaneMask lanes) {
  sim::for_each_lane(lanes & (calling_ | returning_), [&](unsigned lane) {
    const bool returns = (returning_ & sim::lane_bit(lane)) != 0;
    const sim::Routine& routine = routine_of(instruction);
    const std::vector<sim::FrameRange>& ranges =
        returns ? warp_.program.calls[(&instruction - 1)->target].results : routine.parameters;
    for (std::size_t index = 0; index < std::min(ranges.size(), carried_[lane].size()); ++index) {
      const std::vector<Origin>& bytes = carried_[lane][index];
      for (std::size_t byte = 0; byte < std::min<std::size_t>(bytes.size(), ranges[index].bytes);
           ++byte)
        stacks_[lane].set(in_stack(lane, ranges[index]) + byte, 1, bytes[byte]);
    }
    if (!returns) return;
    for (const sim::Slot slot : std::views::reverse(routine.saved)) {
      registers_[slot.offset / sim::slot_alignment][lane] = saved_[lane].back();
      saved_[lane].pop_back();
    }
  });
  calling_ &= ~lanes;
  returning_ &= ~lanes;
}

}  // namespace course::replay
