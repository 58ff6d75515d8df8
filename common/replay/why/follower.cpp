// How values pass through registers. follower_memory.cpp has loads, stores and atomics.

#include "replay/why/follower.hpp"

#include <algorithm>
#include <utility>

#include "sim/machine/block.hpp"

namespace course::replay {
namespace {

/// The lane that each lane of a shuffle reads, as the PTX manual defines it.
Column shuffle_sources(const Opcode& opcode, const Column& distances, const Column& limits) {
  const bool up = opcode.has("up"), down = opcode.has("down"), butterfly = opcode.has("bfly");
  Column from;
  for (int lane = 0; lane < static_cast<int>(sim::warp_size); ++lane) {
    const int distance = static_cast<int>(distances[lane] & 31),
              segment = static_cast<int>(limits[lane] >> 8 & 31);
    const int bound = (lane & segment) | (static_cast<int>(limits[lane] & 31) & ~segment);
    const int other = up          ? lane - distance
                      : down      ? lane + distance
                      : butterfly ? lane ^ distance
                                  : (lane & segment) | (distance & ~segment);
    from[lane] = (up ? other >= bound : other <= bound) ? other : lane;
  }
  return from;
}

Step::Kind kind_of(const sim::Instruction& instruction, const Opcode& opcode) {
  if (instruction.flow == sim::Flow::converge)
    return opcode.name == "shfl" ? Step::Kind::shuffle : Step::Kind::collective;
  if (instruction.taint_rule == sim::TaintRule::join && opcode.name == "mov")
    return Step::Kind::join;
  if (instruction.results > 1 && opcode.name == "mov") return Step::Kind::split;
  return Step::Kind::operation;
}

}  // namespace

Follower::Follower(History& history, LaunchRecord& launch, const Target& target,
                   const std::optional<std::set<std::uint64_t>>& blocks)
    : history_(history), launch_(launch), target_(target), wanted_(blocks) {
  if (!wanted_) return;
  const auto is_atomic = [](const Opcode& opcode) { return opcode.is({"atom", "red"}); };
  needs_instructions_ = std::ranges::any_of(launch.code->opcodes, is_atomic) ||
                        wanted_->lower_bound(launch.first_block) !=
                            wanted_->lower_bound(launch.first_block + launch.grid.count());
}

void Follower::on_block_start(const sim::Block& block) {
  shared_.erase(&block);
  // Values pass between the blocks of a cluster, so they are followed together.
  bool is_wanted = !wanted_;
  for (unsigned rank = 0; rank < block.cluster.size() && !is_wanted; ++rank)
    is_wanted = wanted_->contains(launch_.first_block + block.cluster.block(rank).index);
  if (!is_wanted) return;
  for (const sim::Warp* warp : block.warps())
    blocks_[block.index].warps.emplace_back(*warp, launch_.code->kernel);
}

void Follower::on_block_end(const sim::Block& block, sim::BlockEnding /*ending*/) {
  finish_atomic();
  finish_wgmma();
  blocks_.erase(block.index);
}

WarpOrigins* Follower::origins_of(const sim::Warp& warp) {
  const auto found = blocks_.find(warp.block.index);
  return found == blocks_.end() ? nullptr : &found->second.warps[warp.index];
}

Origin Follower::whole_block(const sim::Warp& warp) const {
  return Origin::of(Origin::Kind::block, launch_.first_block + warp.block.index);
}

Step Follower::new_step(Step::Kind kind, const sim::Warp& warp, const sim::Instruction& instruction,
                        sim::LaneMask lanes) {
  const WarpOrigins* const origins = origins_of(warp);
  return {.launch = &launch_,
          .instruction = &instruction,
          .block = warp.block.index,
          .warp = warp.index,
          .site = warp.site(instruction, sim::first_lane(lanes)),
          .iteration = origins != nullptr ? origins->iteration : 0,
          .lanes = lanes,
          .kind = kind};
}

void Follower::on_instruction(const sim::Warp& warp, const sim::Instruction& instruction,
                              sim::LaneMask active, sim::LaneMask executing) {
  finish_atomic();
  finish_wgmma();
  WarpOrigins* const origins = origins_of(warp);
  if (origins == nullptr) return;
  origins->arrive(instruction, active);
  if (executing == 0) return;
  instruction_ = &instruction;
  const Opcode& opcode = launch_.code->opcode(instruction);
  if (instruction.flow == sim::Flow::call || instruction.flow == sim::Flow::ret)
    return origins->leave(instruction, executing);
  if (instruction.flow == sim::Flow::branch) {
    const bool loops = &warp.program.code[instruction.target] <= &instruction;
    if (loops) ++origins->iteration;
    return;
  }

  sources_.resize(instruction.sources);
  in_flight_.clear();
  for (unsigned index = 0; index < instruction.sources; ++index) {
    const sim::Slot& slot = instruction.source(index);
    sources_[index].origins = origins->of(slot);
    sim::for_each_lane(executing,
                       [&](unsigned lane) { sources_[index].values[lane] = warp.get(slot, lane); });
  }
  if (opcode.name == "wgmma" && instruction.results > 0) {
    multiplier_ = &warp;
    first_tile_load_ = history_.steps.next_index();
    return;
  }
  const bool accesses =
      instruction.flow == sim::Flow::next && instruction.taint_rule == sim::TaintRule::custom &&
      opcode.is({"ld", "ldu", "st", "atom", "red", "cp", "ldmatrix", "stmatrix", "wmma"});
  if (!accesses) return compute(warp, instruction, executing);
  // The events of the access follow, and give the results their origins.
  for (unsigned index = 0; index < instruction.results; ++index)
    origins->set(instruction.result(index), executing, Column{});
  if (std::ranges::any_of(opcode.modifiers,
                          [](const auto& word) { return word.starts_with("param"); }))
    pass_parameter(warp, instruction, executing);
}

void Follower::finish_wgmma() {
  if (const sim::Warp* warp = std::exchange(multiplier_, nullptr))
    compute(*warp, *instruction_, sim::all_lanes);
}

void Follower::compute(const sim::Warp& warp, const sim::Instruction& instruction,
                       sim::LaneMask lanes) {
  if (instruction.results == 0) return;
  WarpOrigins& origins = *origins_of(warp);
  const Opcode& opcode = launch_.code->opcode(instruction);
  const bool moves = opcode.is({"mov", "ld", "cvta"}) ||
                     (instruction.taint_rule == sim::TaintRule::copy && opcode.name != "cvt");
  if (moves && instruction.results == 1 && instruction.sources == 1 &&
      !instruction.source(0).negated)
    return origins.set(instruction.result(), lanes, sources_[0].origins);

  Step step = new_step(kind_of(instruction, opcode), warp, instruction, lanes);
  step.parts = instruction.results;
  if (opcode.name == "wgmma") step.tile_loads = history_.steps.next_index() - first_tile_load_;
  const bool shuffles = step.kind == Step::Kind::shuffle;
  for (const Operand& source : std::span(sources_).first(shuffles ? 1 : sources_.size())) {
    step.columns.add(source.origins, lanes);
    step.columns.add(source.values, lanes);
  }
  if (shuffles)
    step.columns.add(shuffle_sources(opcode, sources_[1].values, sources_[2].values), lanes);
  const std::uint64_t index = history_.steps.add(std::move(step));
  for (unsigned part = 0; part < instruction.results; ++part)
    origins.set(instruction.result(part), lanes, index, part);
}

}  // namespace course::replay
