#include "sim/observers/activity_recorder.hpp"

#include <algorithm>
#include <utility>

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

constexpr std::uint64_t most_blocks_listed = 1 << 14;
constexpr std::size_t most_waiting_uses = 1 << 18;
constexpr std::uint64_t traced_waves = 2, most_traced_accesses = 1 << 18;

/// Of eight adjacent lines, two slices of L2 take pairs in turn.
std::size_t first_sector_in_buckets(std::uint64_t line) {
  const std::uint64_t group = line / 8 * 2 + line / 2 % 2, in_group = line / 4 % 2 * 2 + line % 2;
  return group % atomic_buckets * sectors_in_atomic_group + in_group * sectors_in_line;
}

}  // namespace

ActivityRecorder::ActivityRecorder(const Launch& launch)
    : launch_(launch),
      program_(*launch.kernel->program),
      boundaries_(program_.code.size() + 1),
      last_requests_(program_.pattern_cache_entries) {
  list_instructions();
}

// A loop often comes back to a line within a few requests. That is one use of it.
void ActivityRecorder::BlockState::note(const LineUse& use) {
  constexpr std::uint32_t few_requests = 64;
  std::uint32_t& place = recent_uses[scattered(use.line) % recent_uses.size()];
  if (place < uses.size() && uses[place].line == use.line &&
      uses[place].operation == use.operation && use.time - uses[place].time < few_requests) {
    uses[place].words |= use.words;
    uses[place].instruction = std::min(uses[place].instruction, use.instruction);
  } else {
    place = uses.size();
    uses.push_back(use);
  }
}

// A GPU deals the first blocks out to its multiprocessors in turn. Those of the middle one are
// traced. In a sample, the blocks are too far apart to share a multiprocessor.
void ActivityRecorder::on_block_start(const Block& block) {
  BlockState& state = state_of(block);
  state.warps.resize(block.warps().size());
  for (WarpState& warp : state.warps) warp.boundaries.resize(boundaries_.size());
  const std::uint64_t in_use =
      std::min<std::uint64_t>(launch_.multiprocessors, launch_.grid.count());
  state.is_traced = launch_.sampling ? activity_.trace.size() < most_traced_accesses
                                     : block.index % in_use == in_use / 2 &&
                                           block.index < traced_waves * launch_.resident_blocks;
}

void ActivityRecorder::on_stretch(const Warp& warp, std::uint32_t begin, std::uint32_t end,
                                  LaneMask active) {
  WarpState& state = state_of(warp.block).warps[warp.index];
  state.instructions += end - begin;
  const std::int64_t threads = std::popcount(active);
  const auto mark = [&](std::uint32_t pc, int change) {
    boundaries_[pc].warps += change;
    boundaries_[pc].threads += change * threads;
    // The lowest bit says that the pc is in `changed`.
    if (state.boundaries[pc] == 0) state.changed.push_back(pc);
    state.boundaries[pc] = (state.boundaries[pc] | 1) + std::int64_t{2} * change;
  };
  mark(begin, 1);
  mark(end, -1);
}

void ActivityRecorder::on_barrier(const Block& block, unsigned /*barrier*/, std::uint32_t warps) {
  std::vector<WarpState>& states = state_of(block).warps;
  std::uint32_t latest = 0;
  for_each_lane(warps, [&](unsigned warp) { latest = std::max(latest, states[warp].time); });
  for_each_lane(warps, [&](unsigned warp) { states[warp].time = latest; });
}

const RequestShape& ActivityRecorder::shape_of(const Warp& warp, const Instruction& instruction,
                                               Operation operation, AccessGroup group) {
  const Place& place = group.region().place;
  const std::uint32_t phase = group.shift % (place.space == Space::global ? cache_line_bytes : 4);
  std::vector<LastRequest>& by_phase = last_requests_[instruction.target];
  if (by_phase.empty()) by_phase.resize(1);
  // A pattern that creeps along a line meets every phase in turn.
  if (by_phase.size() == 1 && by_phase[0].serial == group.pattern->serial &&
      by_phase[0].phase != phase)
    by_phase.resize(cache_line_bytes / 4);
  LastRequest& last = by_phase[phase / 4 & (by_phase.size() - 1)];
  if (last.serial == group.pattern->serial && last.phase == phase && last.serial != 0)
    return last.shape;
  last.serial = group.pattern->serial;
  last.phase = phase;
  if (place.space == Space::shared) {
    last.shape.set_shared(group, operation);
  } else if (place.space == Space::local) {
    last.shape.set_local(group, warp.stacks.stride());
  } else if (place.allocation->kind == MemoryKind::constant) {
    last.shape.set_constant(group);
  } else {
    last.shape.set_global(group, operation);
  }
  return last.shape;
}

void ActivityRecorder::on_access(const Warp& warp, const Instruction& instruction,
                                 const Request& request, AccessGroup group) {
  if (!is_in_code(instruction)) return;
  const std::uint32_t index = index_of(instruction);
  if (ignored_[index] != 0) return;
  InstructionActivity& activity = activity_.instructions[index];
  activity.lane_bytes = group.bytes();
  const RequestShape& shape = shape_of(warp, instruction, request.operation, group);
  const Place& place = group.region().place;
  if (place.space == Space::shared) {
    activity.shared += shape.cost;
    if (place.rank && *place.rank != warp.block.rank) activity.peer_passes += shape.cost.passes;
  } else if (place.space == Space::local) {
    activity.local += shape.cost;
  } else if (place.allocation->kind == MemoryKind::constant) {
    activity.constant += shape.cost;
  } else if (place.allocation->kind == MemoryKind::pinned ||
             place.allocation->kind == MemoryKind::registered) {
    activity.host_sectors += shape.cost.sectors;
  } else {
    activity.global += shape.cost;
    note_global(warp, index, request.operation,
                (group.region().address + group.begin()) / cache_line_bytes, shape);
  }
}

void ActivityRecorder::note_global(const Warp& warp, std::uint32_t instruction, Operation operation,
                                   std::uint64_t first_line, const RequestShape& shape) {
  BlockState& block = state_of(warp.block);
  const std::uint32_t time = block.warps[warp.index].time++;
  for (const RequestShape::Line& part : shape.lines()) {
    const std::uint64_t line = first_line + part.number;
    if (sample_.wants(line)) block.note({line, part.words, instruction, time, operation});
    if (operation == Operation::atomic) {
      std::vector<double>& turns = activity_.instructions[instruction].turns_by_sector;
      turns.resize(std::size_t{atomic_buckets} * sectors_in_atomic_group);
      const std::size_t first = first_sector_in_buckets(line);
      for (unsigned sector = 0; sector < sectors_in_line; ++sector)
        turns[first + sector] += part.turns[sector];
    } else if (block.is_traced) {
      trace(warp, {line, instruction, time, 0, 0, sectors_holding(part.words)});
    }
  }
  if (block.uses.size() > most_waiting_uses) sample_uses(warp.block);
}

void ActivityRecorder::trace(const Warp& warp, TracedAccess access) {
  std::vector<WarpState>& warps = state_of(warp.block).warps;
  const std::uint64_t on_multiprocessor = launch_.resident_blocks / launch_.multiprocessors;
  const std::uint64_t traced_blocks = std::min(traced_waves * on_multiprocessor,
                                               launch_.grid.count() / launch_.multiprocessors + 1);
  if (warps[warp.index].traced * warps.size() * traced_blocks >= most_traced_accesses) return;
  ++warps[warp.index].traced;
  const std::uint64_t place = warp.block.index % launch_.resident_blocks / launch_.multiprocessors;
  access.wave =
      launch_.sampling ? activity_.blocks_run : warp.block.index / launch_.resident_blocks;
  access.warp = place * warps.size() + warp.index;
  activity_.trace.push_back(access);
}

void ActivityRecorder::on_bulk_copy(const Warp& warp, const Instruction& instruction,
                                    Operation operation, Address global, std::uint32_t bytes) {
  if (!is_in_code(instruction)) return;
  const std::uint32_t index = index_of(instruction);
  Requests& requests = activity_.instructions[index].global;
  BlockState& block = state_of(warp.block);
  const std::uint32_t time = block.warps[warp.index].time++;
  for (const Address end = global + bytes; global < end;) {
    const std::uint64_t line = global / cache_line_bytes;
    const Address start = line * cache_line_bytes, stop = std::min(end, start + cache_line_bytes);
    const std::uint32_t words = words_between(global - start, stop - start);
    requests += {.count = 1, .lines = 1, .sectors = double(std::popcount(sectors_holding(words)))};
    if (sample_.wants(line)) block.note({line, words, index, time, operation});
    global = stop;
  }
  if (block.uses.size() > most_waiting_uses) sample_uses(warp.block);
}

void ActivityRecorder::sample_uses(const Block& block) {
  BlockState& state = state_of(block);
  const double length = 1.0 + std::ranges::max_element(state.warps, {}, &WarpState::time)->time;
  const std::uint64_t wave = block.index / launch_.resident_blocks,
                      waves = (launch_.grid.count() - 1) / launch_.resident_blocks + 1;
  for (const LineUse& use : state.uses) {
    const double progress = (double(wave) + use.time / length) / double(waves);
    const std::uint64_t epoch = std::uint64_t{1} << unsigned(progress * epochs_in_launch);
    SampledLine line;
    for_each_lane(sectors_holding(use.words), [&](unsigned sector) { line.used[sector] = epoch; });
    if (use.operation != Operation::store) {
      line.read_words = use.words;
      line.reader = use.instruction;
    }
    if (use.operation != Operation::load) {
      line.written_words = use.words;
      line.written = epoch;
      line.writer = use.instruction;
    }
    sample_.add(use.line, line);
  }
  state.uses.clear();
}

void ActivityRecorder::on_block_end(const Block& block, BlockEnding /*ending*/) {
  BlockState& state = state_of(block);
  if (!state.uses.empty()) sample_uses(block);
  const WarpState& longest = *std::ranges::max_element(state.warps, {}, &WarpState::instructions);
  for (const std::uint32_t pc : longest.changed)
    boundaries_[pc].longest_warps += longest.boundaries[pc] >> 1;
  BlockActivity ended{block.index, 0, double(longest.instructions)};
  for (WarpState& warp : state.warps) {
    ended.instructions += double(std::exchange(warp.instructions, 0));
    for (const std::uint32_t pc : warp.changed) warp.boundaries[pc] = 0;
    warp.changed.clear();
    warp.time = warp.traced = 0;
  }
  ++activity_.blocks_run;
  activity_.waiting_cycles = std::max(activity_.waiting_cycles, block.idle_cycles);
  longest_block_cycles_ = std::max(longest_block_cycles_, block.cycles());

  // An odd spacing does not fall into step with the rows of a grid.
  const std::uint64_t spacing = launch_.grid.count() / most_blocks_listed | 1;
  if (launch_.sampling || block.index % spacing == 0) {
    activity_.blocks.push_back(ended);
  } else {
    note_block(ended);
  }
}

void ActivityRecorder::note_block(const BlockActivity& block) {
  const auto length = [](const BlockActivity& one) {
    return std::pair(one.longest_warp, one.index);
  };
  if (length(block) > length(longest_block_)) longest_block_ = block;
}

}  // namespace course::sim
