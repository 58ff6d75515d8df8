#include "grading/spread.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "binary/gpus.hpp"
#include "grading/check.hpp"
#include "grading/library_code.hpp"
#include "support/text.hpp"

namespace course::grading {
namespace {

using Ending = sim::SampledBlock::Ending;

int gpu_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  cudaDeviceGetAttribute(&value, attribute, 0);
  return value;
}

// Registers and shared memory are left out: they are for the targets on occupancy to judge.
double blocks_that_fit(const Launch& launch) {
  const std::uint64_t warps = (threads_in_block(launch) + 31) / 32;
  const int by_warps = gpu_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / 32 / int(warps);
  return gpu_attribute(cudaDevAttrMultiProcessorCount) *
         std::min(by_warps, gpu_attribute(cudaDevAttrMaxBlocksPerMultiprocessor));
}

// A sampled block, and how many blocks of the grid are taken to be like it.
struct Representative {
  sim::SampledBlock block;
  double blocks = 1;
};

// In a grid that is too wide, busy and idle blocks take turns, and no two busy samples need be
// neighbours. Two with only idle ones between them then stand for their share of that gap. The
// ends of the grid are always sampled, so their being busy says nothing about the rest.
void count_scattered_blocks(std::vector<Representative>& all) {
  constexpr std::size_t at_each_end = 2;
  std::optional<std::size_t> earlier;
  for (std::size_t i = at_each_end; i + at_each_end < all.size(); ++i) {
    if (all[i].block.work == 0) continue;
    if (earlier && i - *earlier > 1) {
      Representative& before = all[*earlier];
      const auto gap = static_cast<double>(all[i].block.index - before.block.index);
      (before.block.work <= all[i].block.work ? before : all[i]).blocks +=
          gap / static_cast<double>(i - *earlier) - 1;
    }
    earlier = i;
  }
}

std::vector<Representative> representatives(const Launch& launch) {
  std::vector<sim::SampledBlock> blocks = sampled_blocks(launch);
  std::vector<Representative> all;
  for (const sim::SampledBlock& block : blocks) {
    // One that waits for a block outside the sample would have gone on to work like the others.
    const bool waits = block.ending == Ending::waiting;
    all.push_back({waits ? std::ranges::max(blocks, {}, &sim::SampledBlock::work) : block});
    all.back().block.index = block.index;
    if (waits) all.back().block.ending = Ending::waiting;
  }
  // The blocks between two samples count as the less busy, or one busy block could stand for many.
  for (std::size_t i = 1; i < all.size(); ++i) {
    Representative& lesser = all[i - 1].block.work <= all[i].block.work ? all[i - 1] : all[i];
    lesser.blocks += static_cast<double>(blocks[i].index - blocks[i - 1].index - 1);
  }
  count_scattered_blocks(all);
  return all;
}

// The blocks that did not finish have yet to move all the data that the others leave. Returns how
// many times their work so far that is.
double work_to_come(const std::vector<Call>& launches, double data_bytes) {
  double finished = 0;
  double unfinished = 0;
  for (const Call& call : launches) {
    if (call.launch->profile.sample.blocks.empty()) return 1;
    for (const auto& [block, blocks] : representatives(*call.launch)) {
      for (const auto& [address, moved] : block.buffers) {
        (block.ending == Ending::finished ? finished : unfinished) +=
            blocks * static_cast<double>(moved.read + moved.written);
      }
    }
  }
  return unfinished > 0 ? std::max(1.0, (data_bytes - finished) / unfinished) : 1;
}

// How long a launch takes if only its busiest block, or its threads' longest queue, holds it up.
struct Durations {
  double work = 0, by_blocks = 0, by_threads = 0;
};

Durations durations_of(const Launch& launch, double unfinished_factor) {
  Durations durations;
  double all_busiest_threads = 0;
  for (const auto& [block, blocks] : representatives(launch)) {
    const double factor = block.ending == Ending::finished ? 1 : unfinished_factor;
    durations.work += blocks * factor * block.work;
    durations.by_blocks = std::max(durations.by_blocks, factor * block.work);
    durations.by_threads = std::max(durations.by_threads, factor * block.work_of_busiest_thread);
    all_busiest_threads += blocks * factor * block.work_of_busiest_thread;
  }
  durations.by_threads =
      std::max(durations.by_threads, all_busiest_threads / blocks_that_fit(launch));
  return durations;
}

std::string explain_narrow_spread(const Observation& run, double data_bytes, const Spread& target) {
  const std::vector<Call> launches = kernels_run(run);
  const double factor = work_to_come(launches, data_bytes);
  const Call slowest = std::ranges::max(launches, {}, [&](const Call& call) {
    return durations_of(*call.launch, factor).by_threads;
  });
  const std::uint64_t blocks = blocks_in(*slowest.launch);
  const std::uint64_t threads = threads_in_block(*slowest.launch);
  const std::string launch =
      at_line(slowest.file, slowest.line,
              fmt::format("this launch has {} of {}", support::counted(blocks, "block"),
                          support::counted(threads, "thread")));
  const bool too_small = static_cast<double>(blocks) < target.blocks ||
                         static_cast<double>(blocks * threads) < target.threads;
  if (too_small) {
    return fmt::format(
        "{}\nA block runs on one multiprocessor, and this GPU has {}. Each of them needs several "
        "warps to keep it busy. Let the grid grow with the data, or with the GPU.",
        launch, gpu_attribute(cudaDevAttrMultiProcessorCount));
  }
  if (threads < 32) return launch + "\nA GPU runs threads 32 at a time. Make the blocks larger.";
  return launch +
         "\nThe grid is large enough, but a few of its threads do most of the work while the "
         "others stand idle. Give each thread an equal share.";
}

}  // namespace

Spread spread_of(const Observation& run, double data_bytes) {
  const std::vector<Call> launches = kernels_run(run);
  const double factor = work_to_come(launches, data_bytes);
  Durations all;
  for (const Call& call : launches) {
    const Durations launch = durations_of(*call.launch, factor);
    all.work += launch.work;
    all.by_blocks += launch.by_blocks;
    all.by_threads += launch.by_threads;
  }
  if (all.work == 0) return {};
  return {.blocks = all.work / all.by_blocks, .threads = all.work / all.by_threads};
}

void require_spread(const Observation& run, double data_bytes, Spread at_least) {
  reject_library_code(run);
  const double share = std::min(1.0, 1.0 * gpu_attribute(cudaDevAttrMultiProcessorCount) /
                                         binary::default_gpu().multiprocessors);
  const Spread target{std::floor(share * at_least.blocks), std::floor(share * at_least.threads)};
  const Spread spread = spread_of(run, data_bytes);
  if (spread.blocks == 0) fail("The kernels load and store nothing.");
  const auto blocks = static_cast<std::size_t>(std::llround(spread.blocks));
  const auto threads = static_cast<std::size_t>(std::llround(spread.threads));
  if (static_cast<double>(blocks) < target.blocks) {
    fail(fmt::format("In effect the work is done by {}; the target is {} or more.\n{}",
                     support::counted(blocks, "block"), target.blocks,
                     explain_narrow_spread(run, data_bytes, target)));
  }
  if (static_cast<double>(threads) < target.threads) {
    fail(fmt::format("In effect the work is done by {} at a time; the target is {} or more.\n{}",
                     support::counted(threads, "thread"), target.threads,
                     explain_narrow_spread(run, data_bytes, target)));
  }
}

void require_spread(const LargeProblem& problem, Spread at_least) {
  require_spread(sample_of(problem.solve, problem.sampling), problem.data_bytes(), at_least);
}

}  // namespace course::grading
