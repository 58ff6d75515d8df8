#include "sim/engine/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "sim/checks/mbarrier_misuse.hpp"

namespace course::sim {

Scheduler::Scheduler(Grid& grid, GridProgress& progress)
    : core(grid), grid_(grid), deadlock_(progress) {}

void Scheduler::run(const SampleLimits* sample, const std::function<void()>& between_slices) {
  try {
    if (sample != nullptr) {
      run_sample(*sample, between_slices);
    } else {
      run_blocks(between_slices);
    }
  } catch (const Abort& abort) {
    grid_.fail(abort.fault, true);
  } catch (...) {
    exception = std::current_exception();
    grid_.fail(Fault::stopped, true);
  }
  core.sums.flush_all();
  std::erase(resident_, nullptr);
  for (const auto& block : resident_) output[block->index] = std::move(block->output);
  deadlock_.leave();
}

// Running one block at a time is fastest, so more blocks begin only when all the running ones wait.
//
// Kernels whose blocks signal each other are the exception. Many of their blocks run together, so
// that each finds the others half done and a missing wait shows. Their first slices go in the order
// of the grid, and later ones in reverse.
void Scheduler::run_blocks(const std::function<void()>& between_slices) {
  if (grid_.launch.cooperative) admit(grid_.launch.grid.count());
  for (std::uint64_t waits = 0;
       !grid_.must_end() && (!resident_.empty() || admit_wave(between_slices));) {
    const std::uint64_t changes_before = core.changes;
    const bool backwards = grid_.program.pauses && resident_.back()->has_begun();
    bool all_wait = true;
    for (std::size_t turn = 0; turn < resident_.size(); ++turn) {
      auto& block = resident_[backwards ? resident_.size() - 1 - turn : turn];
      if (block->run_slice()) {
        retire(block);
        all_wait = false;
      } else {
        all_wait = all_wait && block->polled;
      }
    }
    std::erase(resident_, nullptr);
    core.checks.limit_shadow_memory(grid_);
    between_slices();

    const bool quiet = core.changes == changes_before;
    if (!quiet) {
      deadlock_.reset();
      // A core with blocks still to start will report later, and the shared counter is costly.
      if (grid_.parallel && (!resident_.empty() || taken_.first == taken_.second))
        deadlock_.note_progress();
    }
    core.stalled = deadlock_.is_stalled();
    if (all_wait && (quiet || ++waits % 64 == 0) && admit(resident_.size())) continue;
    if (quiet && deadlock_.is_in_cycle(resident_) && !admit(resident_.size()) &&
        deadlock_.are_all_cores_stuck()) {
      if (!yield_to_host(true)) report_endless_wait();
      deadlock_.reset();
    } else if (all_wait && ++polling_rounds_ % polling_rounds_between_yields == 0) {
      // A loop that counts its turns never repeats its state, and may wait for the host all the
      // same.
      if (yield_to_host(false)) deadlock_.reset();
    }
  }
}

bool Scheduler::yield_to_host(bool stuck) const {
  return !grid_.parallel && grid_.launch.on_polling && grid_.launch.on_polling(stuck);
}

bool Scheduler::admit_wave(const std::function<void()>& between_slices) {
  if (!grid_.launch.stragglers || !grid_.program.communicates) {
    return admit(grid_.program.pauses ? blocks_run_together : 1);
  }
  while (resident_.empty() && !grid_.must_end() && admit(blocks_run_together)) {
    overtake_stragglers(between_slices);
  }
  return !resident_.empty();
}

void Scheduler::overtake_stragglers(const std::function<void()>& between_slices) {
  // A limit is needed, since some loops that wait do not look like polling.
  constexpr int most_rounds = 64;
  const Stragglers& stragglers = *grid_.launch.stragglers;
  std::vector<unsigned> signals_sent(resident_.size());
  bool some_moved = true;
  for (int round = 0; round < most_rounds && some_moved && !grid_.must_end(); ++round) {
    some_moved = false;
    for (std::size_t place = 0; place < signals_sent.size(); ++place) {
      auto& block = resident_[place];
      const bool is_held = place < stragglers.blocks.size() && stragglers.blocks[place] &&
                           signals_sent[place] >= stragglers.after_signals;
      if (block == nullptr || is_held) continue;
      const bool ended = block->run_slice();
      some_moved = some_moved || ended || !block->polled;
      if (block->signalled) ++signals_sent[place];
      if (ended) retire(block);
    }
    between_slices();
  }
  std::erase(resident_, nullptr);
}

void Scheduler::run_sample(const SampleLimits& limits,
                           const std::function<void()>& between_slices) {
  for (std::uint64_t turn = 0; turn < grid_.blocks_to_run(); turn += grid_.blocks_in_cluster) {
    if (grid_.fault() != Fault::none || limits.launch_is_spent(core)) break;
    resident_.clear();
    start_cluster(turn);
    const BlockEnding ending = run_alone(limits, between_slices);
    for (const BlockRunner* block : resident_) {
      core.observers.block_end(*block, block->has_ended ? BlockEnding::finished : ending);
      core.checks.mistakes.forget_block(block->index);
    }
    spare_.push_back(&resident_.front()->cluster_runner);
  }
}

BlockEnding Scheduler::run_alone(const SampleLimits& limits,
                                 const std::function<void()>& between_slices) {
  using enum BlockEnding;
  for (;;) {
    const std::uint64_t changes_before = core.changes;
    bool all_wait = true;
    for (BlockRunner* block : resident_) {
      if (!block->has_ended && !block->run_slice()) all_wait = all_wait && block->polled;
    }
    if (resident_.front()->cluster_runner.has_ended()) return finished;
    between_slices();
    if (core.changes != changes_before) deadlock_.reset();
    core.stalled = deadlock_.is_stalled();
    if (core.changes == changes_before && deadlock_.is_in_cycle(resident_)) return waiting;
    if (grid_.must_end() || limits.block_is_spent(core)) return all_wait ? waiting : cut_off;
  }
}

bool Scheduler::admit(std::size_t blocks) {
  const std::size_t before = resident_.size();
  const std::size_t room = grid_.launch.cooperative     ? SIZE_MAX
                           : grid_.program.communicates ? grid_.launch.resident_blocks
                                                        : 64;
  while (resident_.size() < std::min(before + blocks, std::max<std::size_t>(room, 1)) &&
         grid_.fault() == Fault::none) {
    // Neighbouring blocks share pages of shadow memory, so a core takes them in batches.
    if (taken_.first == taken_.second) taken_ = grid_.take_clusters(64);
    if (taken_.first == taken_.second) break;
    if (resident_.empty() && !grid_.program.communicates) core.checks.clocks.clear();
    start_cluster(taken_.first);
    taken_.first += grid_.blocks_in_cluster;
  }
  return resident_.size() > before;
}

void Scheduler::start_cluster(std::uint64_t turn) {
  if (spare_.empty())
    spare_.push_back(clusters_.emplace_back(std::make_unique<ClusterRunner>(core)).get());
  ClusterRunner& cluster = *spare_.back();
  spare_.pop_back();
  for (const auto& block : cluster.runners()) resident_.push_back(block.get());
  cluster.start(turn);
  deadlock_.reset();
}

void Scheduler::retire(BlockRunner*& place) {
  BlockRunner* const block = std::exchange(place, nullptr);
  core.observers.block_end(*block, BlockEnding::finished);
  ++core.changes;
  longest_block_cycles = std::max(longest_block_cycles, block->cycles());
  if (!block->output.empty()) output[block->index] = std::exchange(block->output, {});
  if (ClusterRunner& cluster = block->cluster_runner; cluster.has_ended()) {
    for (const auto& member : cluster.runners()) core.checks.mistakes.forget_block(member->index);
    spare_.push_back(&cluster);
  }

  // All cores write these counters, so they hear of blocks only once some work has been done.
  constexpr std::uint64_t instructions_between_reports = 10'000;
  ++finished_;
  if (core.instructions - reported_at_ < instructions_between_reports) return;
  reported_at_ = core.instructions;
  if (grid_.launch.on_blocks_finished) grid_.launch.on_blocks_finished(finished_);
  grid_.finished_blocks.fetch_add(std::exchange(finished_, 0), std::memory_order_relaxed);
}

void Scheduler::report_endless_wait() {
  for (const auto& block : resident_) block->warpgroups.report_waits();
  const std::vector<Block*> blocks(resident_.begin(), resident_.end());
  report_stuck_mbarrier(blocks);
  for (const Block* block : blocks) {
    for (Warp* warp : block->warps()) {
      for (const Path& path : warp->paths()) {
        if (path.state != Path::State::ready) continue;
        for_each_lane(path.lanes, [&](unsigned lane) {
          warp->report(grid_.program.code[path.pc], lane, BadSync{BadSync::Why::endless_wait});
        });
      }
    }
  }
  throw Abort{Fault::deadlock};
}

}  // namespace course::sim
