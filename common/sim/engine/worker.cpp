#include "sim/engine/worker.hpp"

#include <algorithm>

#include "sim/engine/block.hpp"

namespace course::sim {

Worker::Worker(Grid& launch_grid)
    : grid(launch_grid),
      sums(*this),
      recording_(grid.launch.want_profile || grid.footprint),
      habits_(grid.program.habits) {
  if (grid.launch.want_profile) profiler.emplace(grid.program, grid.launch.max_touches);
  if (grid.launch.sampling) sampler.emplace(*grid.launch.sampling);
  grid.core_started();
}

Worker::~Worker() = default;

void Worker::run(const std::function<void()>& between_turns) {
  try {
    if (sampler) {
      run_sample(between_turns);
    } else {
      run_blocks(between_turns);
    }
  } catch (const Abort& abort) {
    grid.fail(abort.fault, true);
  } catch (...) {
    exception = std::current_exception();
    grid.fail(Fault::stopped, true);
  }
  sums.settle_all();
  std::erase(resident_, nullptr);
  for (const auto& block : resident_) output[block->index] = std::move(block->output);
  grid.core_ended();
}

// One block at a time is quickest. More begin only when those that are running wait for them.
// But blocks that send signals run together, more than a warp has lanes, so that each meets the
// others half done. They begin in order, and then the last goes first.
void Worker::run_blocks(const std::function<void()>& between_turns) {
  if (grid.launch.cooperative) admit(grid.launch.grid.count());
  for (std::uint64_t waits = 0;
       !grid.must_end() && (!resident_.empty() || admit_wave(between_turns));) {
    const std::uint64_t changes_before = changes;
    const bool backwards = grid.program.pauses && resident_.back()->has_begun();
    bool all_wait = true;
    for (std::size_t turn = 0; turn < resident_.size(); ++turn) {
      auto& block = resident_[backwards ? resident_.size() - 1 - turn : turn];
      if (block->take_turn()) {
        retire(std::move(block));
        all_wait = false;
      } else {
        all_wait = all_wait && block->polled;
      }
    }
    std::erase(resident_, nullptr);
    limit_records();
    between_turns();

    const bool quiet = changes == changes_before;
    if (!quiet) {
      circling_ = {};
      if (grid.parallel && (!resident_.empty() || taken_.first == taken_.second))
        grid.note_progress();
    }
    impatient = circling_.rounds >= 4;
    if (all_wait && (quiet || ++waits % 64 == 0) && admit(resident_.size())) continue;
    if (quiet && is_stuck() && !admit(resident_.size())) give_up();
  }
}

bool Worker::admit_wave(const std::function<void()>& between_turns) {
  if (!grid.launch.stragglers || !grid.program.communicates) {
    return admit(grid.program.pauses ? blocks_run_together : 1);
  }
  while (resident_.empty() && !grid.must_end() && admit(blocks_run_together)) {
    overtake_stragglers(between_turns);
  }
  return !resident_.empty();
}

void Worker::overtake_stragglers(const std::function<void()>& between_turns) {
  constexpr int most_rounds = 64;  // Not every loop that waits is recognized as one.
  const Stragglers& stragglers = *grid.launch.stragglers;
  std::vector<unsigned> signals_sent(resident_.size());
  bool some_moved = true;
  for (int round = 0; round < most_rounds && some_moved && !grid.must_end(); ++round) {
    some_moved = false;
    for (std::size_t place = 0; place < signals_sent.size(); ++place) {
      auto& block = resident_[place];
      const bool is_held =
          stragglers.blocks[place] && signals_sent[place] >= stragglers.after_signals;
      if (block == nullptr || is_held) continue;
      const bool ended = block->take_turn();
      some_moved = some_moved || ended || !block->polled;
      if (block->signalled) ++signals_sent[place];
      if (ended) retire(std::move(block));
    }
    between_turns();
  }
  std::erase(resident_, nullptr);
}

void Worker::run_sample(const std::function<void()>& between_turns) {
  Block& block = *resident_.emplace_back(std::make_unique<Block>(*this));
  for (std::uint64_t turn = 0; turn < grid.blocks_to_run(); ++turn) {
    if (grid.fault() != Fault::none || sampler->launch_is_spent(instructions)) break;
    block.start(turn);
    sampler->begin_block(block.index, grid.launch.block.count(), instructions);
    const SampledBlock::Ending ending = run_alone(block, between_turns);
    sampler->end_block(ending, block.waits_at(), instructions);
    mistakes.forget_block(block.index);
  }
}

SampledBlock::Ending Worker::run_alone(Block& block, const std::function<void()>& between_turns) {
  using enum SampledBlock::Ending;
  circling_ = {};
  for (std::uint64_t changes_before = changes; !block.take_turn(); changes_before = changes) {
    between_turns();
    if (changes != changes_before) circling_ = {};
    impatient = circling_.rounds >= 4;
    if (changes == changes_before && is_stuck()) return waiting;
    if (grid.must_end() || sampler->block_is_spent(instructions))
      return block.polled ? waiting : cut_off;
  }
  return finished;
}

// Scattered accesses to single bytes need 24 bytes of records for each.
void Worker::limit_records() {
  constexpr std::int64_t always_allowed = 48 << 20;
  if (records.bytes_in_use() <= always_allowed / grid.cores) return;
  if (record_budget_ == 0) {
    std::size_t bytes = 0;
    for (const Allocation* live : grid.memory.live()) bytes += live->bytes;
    record_budget_ = (always_allowed + static_cast<std::int64_t>(bytes) * 5 / 2) / grid.cores;
  }
  records.shrink_to(record_budget_);
}

bool Worker::admit(std::size_t blocks) {
  const std::size_t before = resident_.size();
  const std::size_t room = grid.launch.cooperative     ? SIZE_MAX
                           : grid.program.communicates ? grid.launch.resident_blocks
                                                       : 64;
  while (resident_.size() < std::min(before + blocks, std::max<std::size_t>(room, 1)) &&
         grid.fault() == Fault::none) {
    // Neighbouring blocks share pages of shadow memory, so they stay on one core.
    if (taken_.first == taken_.second) taken_ = grid.take_blocks(64);
    if (taken_.first == taken_.second) break;
    if (spare_.empty()) spare_.push_back(std::make_unique<Block>(*this));
    if (resident_.empty() && !grid.program.communicates) signals.clear();
    resident_.push_back(std::move(spare_.back()));
    spare_.pop_back();
    resident_.back()->start(taken_.first++);
    circling_ = {};
  }
  return resident_.size() > before;
}

void Worker::retire(std::unique_ptr<Block> block) {
  ++changes;
  longest_block_cycles = std::max(longest_block_cycles, block->cycles());
  if (!block->output.empty()) output[block->index] = std::exchange(block->output, {});
  mistakes.forget_block(block->index);
  if (++finished_ == 16)
    grid.finished_blocks.fetch_add(std::exchange(finished_, 0), std::memory_order_relaxed);
  spare_.push_back(std::move(block));
}

// Brent's method, on every eighth round: compare with the state at the last power of two.
bool Worker::is_stuck() {
  if (++circling_.rounds % 8 != 0) return false;
  std::uint64_t fingerprint = 0;
  for (const auto& block : resident_) {
    for (const auto& warp : block->warps()) fingerprint = fingerprint * 31 + warp->fingerprint();
  }
  if (circling_.rounds > 8 && fingerprint == circling_.fingerprint) return true;
  if (std::has_single_bit(circling_.rounds)) {
    circling_.fingerprint = fingerprint;
    circling_.progress = grid.progress();
  }
  return false;
}

void Worker::give_up() {
  if (!grid.all_stuck(this, circling_.progress)) {
    circling_.rounds = 4;
    return;
  }
  for (const auto& block : resident_) {
    for (const auto& warp : block->warps()) {
      for (const Path& path : warp->paths()) {
        if (path.state != Path::State::ready) continue;
        for_each_lane(path.lanes, [&](unsigned lane) {
          warp->report(grid.program.code[path.pc], lane, BadSync{BadSync::Why::endless_wait});
        });
      }
    }
  }
  throw Abort{Fault::deadlock};
}

void Worker::break_habits() {
  for (Habit& habit : habits_) habit.block = nullptr;
}

void Worker::record(const Warp& warp, const Instruction& instruction, const Request& request,
                    Group group) {
  if (request.space == Space::param) return;
  const std::uint32_t site = warp.site(instruction, first_lane(group.lanes()));
  if (profiler) profiler->request(site, instruction, request.operation, group);
  if (sampler) sampler->record(warp.index, request, group);
  const Region& region = group.region();
  if (region.place.space != Space::global) return;
  if (profiler && profiler->wants_touches() &&
      region.place.allocation->kind != MemoryKind::constant) {
    for_each_lane(group.lanes(), [&](unsigned lane) {
      profiler->touch({region.place.allocation->address,
                       static_cast<std::int64_t>(region.first + group.offset(lane)), group.bytes(),
                       static_cast<std::uint32_t>(warp.block.index), warp.thread(lane),
                       request.operation != Operation::load});
    });
  }
  if (!grid.footprint) return;
  WrittenBytes*& touched = habit(instruction).touched;
  if (touched == nullptr || site != instruction.site) {
    touched = &grid.footprint->touched(*region.place.allocation, site,
                                       request.operation != Operation::load,
                                       request.is_signal || request.operation == Operation::atomic);
  }
  group.for_each_run([&](unsigned, std::uint32_t offset, std::uint32_t bytes) {
    touched->mark(region.first + offset, bytes);
  });
}

void Worker::count_stray(const Warp& warp, unsigned lane, const BadAccess& access) {
  if (!profiler || access.place.allocation == nullptr) return;
  profiler->touch({access.place.allocation->address, access.offset, access.bytes,
                   static_cast<std::uint32_t>(warp.block.index), warp.thread(lane),
                   access.operation != Operation::load, true});
}

}  // namespace course::sim
