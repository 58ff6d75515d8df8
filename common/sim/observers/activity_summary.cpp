// The part of ActivityRecorder that works before and after the launch.

#include <algorithm>
#include <map>
#include <tuple>

#include "ptx/module.hpp"
#include "sim/observers/activity_recorder.hpp"

namespace course::sim {
namespace {

/// A warp's loads go out in bursts of about this many, before another warp has its turn.
constexpr std::uint32_t requests_in_burst = 4;

bool reads_clock(const ptx::Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const ptx::Operand& operand) {
    return operand.name.starts_with("%clock") || operand.name.starts_with("%globaltimer");
  });
}

bool polls_mbarrier(const InstructionActivity& instruction) {
  return instruction.warps > 0 && (instruction.mnemonic.starts_with("mbarrier.try_wait") ||
                                   instruction.mnemonic.starts_with("mbarrier.test_wait"));
}

}  // namespace

void ActivityRecorder::list_instructions() {
  indices_.resize(program_.code.size());
  for (auto routine = program_.routines.rbegin(); routine != program_.routines.rend(); ++routine) {
    const std::vector<ptx::Instruction>& body = routine->function->body;
    const std::size_t first = activity_.instructions.size();
    const std::size_t end =
        routine == program_.routines.rbegin() ? program_.code.size() : std::prev(routine)->entry;
    // A function with no instructions still has code that returns.
    activity_.instructions.resize(first + std::max<std::size_t>(body.size(), 1));
    ignored_.resize(activity_.instructions.size());
    for (std::size_t pc = routine->entry; pc < end; ++pc)
      indices_[pc] = first + (body.empty() ? 0 : program_.ptx[pc] - body.data());
    for (std::size_t index = 0; index < body.size(); ++index) {
      const ptx::Instruction& instruction = body[index];
      InstructionActivity& activity = activity_.instructions[first + index];
      activity.ptx_line = instruction.ptx_line;
      activity.mnemonic = instruction.opcode;
      for (const std::string& modifier : instruction.modifiers) activity.mnemonic += '.' + modifier;
      const bool is_bulk = std::ranges::count(instruction.modifiers, "bulk") != 0;
      ignored_[first + index] =
          is_bulk || instruction.opcode == "call" || instruction.opcode == "wgmma" ? 1 : 0;
      if (reads_clock(instruction)) clock_reads_.push_back(first + index);
    }
  }
}

void ActivityRecorder::merge(ActivityRecorder& other) {
  for (std::size_t pc = 0; pc < boundaries_.size(); ++pc) {
    boundaries_[pc].warps += other.boundaries_[pc].warps;
    boundaries_[pc].threads += other.boundaries_[pc].threads;
    boundaries_[pc].longest_warps += other.boundaries_[pc].longest_warps;
  }
  const Activity& more = other.activity_;
  for (std::size_t index = 0; index < more.instructions.size(); ++index) {
    InstructionActivity& to = activity_.instructions[index];
    const InstructionActivity& from = more.instructions[index];
    to.lane_bytes = std::max(to.lane_bytes, from.lane_bytes);
    to.global += from.global;
    to.shared += from.shared;
    to.local += from.local;
    to.constant += from.constant;
    to.host_sectors += from.host_sectors;
    to.peer_passes += from.peer_passes;
    to.turns_by_sector.resize(std::max(to.turns_by_sector.size(), from.turns_by_sector.size()));
    for (std::size_t sector = 0; sector < from.turns_by_sector.size(); ++sector)
      to.turns_by_sector[sector] += from.turns_by_sector[sector];
  }
  activity_.blocks_run += more.blocks_run;
  activity_.blocks.insert(activity_.blocks.end(), more.blocks.begin(), more.blocks.end());
  activity_.trace.insert(activity_.trace.end(), more.trace.begin(), more.trace.end());
  activity_.waiting_cycles = std::max(activity_.waiting_cycles, more.waiting_cycles);
  longest_block_cycles_ = std::max(longest_block_cycles_, other.longest_block_cycles_);
  note_block(other.longest_block_);
  sample_.merge(other.sample_);
}

void ActivityRecorder::count_executions() {
  std::vector<InstructionActivity>& instructions = activity_.instructions;
  std::vector<bool> has_code(instructions.size());
  Boundary sum;
  for (std::size_t pc = 0; pc < program_.code.size(); ++pc) {
    sum.warps += boundaries_[pc].warps;
    sum.threads += boundaries_[pc].threads;
    sum.longest_warps += boundaries_[pc].longest_warps;
    if (has_code[indices_[pc]]) continue;
    has_code[indices_[pc]] = true;
    InstructionActivity& instruction = instructions[indices_[pc]];
    instruction.location = program_.sites[program_.code[pc].site].location;
    instruction.warps = double(sum.warps);
    instruction.threads = double(sum.threads);
    instruction.longest_warps = double(sum.longest_warps);
  }
  // An instruction that needed no code runs as often as the next one.
  for (std::size_t index = instructions.size() - 1; index > 0; --index) {
    if (has_code[index - 1]) continue;
    InstructionActivity& folded = instructions[index - 1];
    folded.location = instructions[index].location;
    folded.warps = instructions[index].warps;
    folded.threads = instructions[index].threads;
    folded.longest_warps = instructions[index].longest_warps;
  }
}

// cuda::barrier reads the clock and sleeps too, but only until the other threads arrive.
void ActivityRecorder::find_waiting() {
  constexpr double reads_in_a_wait = 32;
  const std::vector<InstructionActivity>& instructions = activity_.instructions;
  if (std::ranges::any_of(instructions, polls_mbarrier)) {
    activity_.waiting_cycles = 0;
    return;
  }
  activity_.waits_for_clock = std::ranges::any_of(clock_reads_, [&](std::uint32_t index) {
    return instructions[index].longest_warps > reads_in_a_wait * double(activity_.blocks_run);
  });
  if (activity_.waits_for_clock) activity_.waiting_cycles = longest_block_cycles_;
}

// Each block of a sample stands for those that are nearer to it than to any other.
void ActivityRecorder::summarize_blocks() {
  std::vector<BlockActivity>& blocks = activity_.blocks;
  if (longest_block_.instructions > 0) blocks.push_back(longest_block_);
  std::ranges::sort(blocks, {}, &BlockActivity::index);
  if (!launch_.sampling) return;
  double in_sample = 0, in_grid = 0, begin = 0;
  for (std::size_t place = 0; place < blocks.size(); ++place) {
    const double end = place + 1 == blocks.size()
                           ? double(launch_.grid.count())
                           : double(blocks[place].index + blocks[place + 1].index + 1) / 2;
    in_sample += blocks[place].instructions;
    in_grid += blocks[place].instructions * (end - begin);
    begin = end;
  }
  if (in_sample > 0) activity_.scale = in_grid / in_sample;
}

// The blocks that a sample leaves out use further lines, but no more than the buffers have.
void ActivityRecorder::weigh_lines(const Memory& memory) {
  const std::map<std::uint64_t, SampledLine> lines = sample_.lines();
  const auto buffer_of = [&](std::uint64_t line) {
    return launch_.sampling ? memory.nearest(line * cache_line_bytes) : nullptr;
  };
  std::map<const Allocation*, double> used_bytes;
  for (const auto& [line, use] : lines)
    used_bytes[buffer_of(line)] += use.weight * cache_line_bytes;
  for (const auto& [line, use] : lines) {
    SampledLine& kept = activity_.lines.emplace_back(use);
    if (const Allocation* buffer = buffer_of(line))
      kept.weight *= std::min(activity_.scale, double(buffer->bytes) / used_bytes[buffer]);
  }
}

Activity ActivityRecorder::finish(const Memory& memory) {
  for (ActivityRecorder& other : other_cores_) merge(other);
  count_executions();
  find_waiting();
  summarize_blocks();
  weigh_lines(memory);
  std::ranges::stable_sort(activity_.trace, {}, [](const TracedAccess& access) {
    return std::tuple(access.wave, access.time / requests_in_burst, access.warp);
  });
  return std::move(activity_);
}

}  // namespace course::sim
