#include "grading/sampled.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "binary/store_bound.hpp"
#include "grading/architectures.hpp"
#include "grading/check.hpp"
#include "support/text.hpp"

namespace course::grading {
namespace {

double bytes_of(const sim::SampledBlock& block, Access access, const void* allocation) {
  double bytes = 0;
  for (const auto& [address, moved] : block.buffers) {
    if (allocation != nullptr && address != reinterpret_cast<std::uintptr_t>(allocation)) continue;
    bytes += static_cast<double>(access == Access::read ? moved.read : moved.written);
  }
  return bytes;
}

using Place = std::array<std::uint64_t, 3>;

Place place_of(const sim::SampledBlock& block, const Launch& launch) {
  const auto [width, height, depth] = launch.grid;
  return {block.index % width, block.index / width % height, block.index / width / height};
}

// A grid may be too large in any of its dimensions. The blocks from an idle one to the grid's far
// corner are taken to be idle too, unless the sample has a busy one among them.
std::uint64_t blocks_past_the_data(const Launch& launch, const std::vector<Place>& busy,
                                   const std::vector<Place>& idle) {
  std::uint64_t most = 0;
  for (const Place& start : idle) {
    const auto is_further = [&](const Place& place) {
      return std::ranges::equal(place, start, std::greater_equal{});
    };
    if (std::ranges::any_of(busy, is_further)) continue;
    std::uint64_t blocks = 1;
    for (std::size_t axis = 0; axis < start.size(); ++axis)
      blocks *= launch.grid[axis] - start[axis];
    most = std::max(most, blocks);
  }
  return most;
}

double most_bytes_of_launch(const Launch& launch, Access access, const void* allocation) {
  double sampled = 0;
  double busiest = 0;
  std::vector<Place> busy, idle;
  for (const sim::SampledBlock& block : launch.profile.sample.blocks) {
    const double bytes = bytes_of(block, access, allocation);
    sampled += bytes;
    busiest = std::max(busiest, bytes);
    (bytes > 0 ? busy : idle).push_back(place_of(block, launch));
  }
  const std::uint64_t unknown =
      blocks_in(launch) -
      std::max<std::uint64_t>(blocks_past_the_data(launch, busy, idle), idle.size()) - busy.size();
  return sampled + busiest * static_cast<double>(unknown);
}

bool ran_whole(const Launch& launch) {
  return launch.profile.sample.blocks.size() == blocks_in(launch) &&
         all_sampled_blocks_finished(launch);
}

bool overlaps(const sim::ByteRanges& ranges, std::uint64_t begin, std::uint64_t end) {
  const auto after = ranges.lower_bound(end);
  return after != ranges.begin() && std::prev(after)->second > begin;
}

}  // namespace

Observation sample_of(const std::function<void()>& code, const sim::Sampling& sampling) {
  simulator().set_sampling(sampling);
  Observation run = observe(code);
  simulator().set_sampling(std::nullopt);
  require_no_findings();
  if (kernels_run(run).empty()) fail("No kernel was launched. Do the work on the GPU.");
  return run;
}

std::uint64_t blocks_in(const Launch& launch) {
  return std::uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
}

std::uint64_t threads_in_block(const Launch& launch) {
  return std::uint64_t{launch.block[0]} * launch.block[1] * launch.block[2];
}

std::vector<Call> kernels_run(const Observation& run) {
  std::vector<Call> calls = run.launches();
  std::erase_if(calls, [](const Call& call) { return call.captured || call.result != 0; });
  return calls;
}

std::vector<sim::SampledBlock> sampled_blocks(const Launch& launch) {
  std::vector<sim::SampledBlock> blocks = launch.profile.sample.blocks;
  std::ranges::sort(blocks, {}, &sim::SampledBlock::index);
  return blocks;
}

bool all_sampled_blocks_finished(const Launch& launch) {
  const auto& blocks = launch.profile.sample.blocks;
  return !blocks.empty() && std::ranges::all_of(blocks, [](const sim::SampledBlock& block) {
    return block.ending == sim::SampledBlock::Ending::finished;
  });
}

std::optional<double> most_bytes(const Observation& run, Access access, const void* allocation) {
  double bytes = 0;
  for (const Call& call : kernels_run(run)) {
    const Launch& launch = *call.launch;
    if (all_sampled_blocks_finished(launch)) {
      bytes += most_bytes_of_launch(launch, access, allocation);
      continue;
    }
    if (access == Access::read || launch.profile.sample.blocks.empty()) return std::nullopt;
    const auto by_each_thread =
        binary::most_bytes_a_thread_stores(exercise_binary(), launch.symbol, launch.image);
    if (!by_each_thread) return std::nullopt;
    const auto threads = static_cast<double>(threads_in_block(launch));
    bytes += static_cast<double>(blocks_in(launch) * *by_each_thread) * threads;
  }
  return bytes;
}

void require_partial_results_used(const Observation& run) {
  const std::vector<Call> launches = kernels_run(run);
  if (launches.size() < 2 || !all_sampled_blocks_finished(*launches.back().launch)) return;
  const Call& reader = launches.back();
  const Launch& writer = *launches[launches.size() - 2].launch;
  for (const auto& [address, results] : writer.profile.sample.buffers) {
    const auto& used = reader.launch->profile.sample.buffers;
    if (!used.contains(address) || used.at(address).read.empty()) continue;
    const sim::ByteRanges& read = used.at(address).read;
    const auto* const buffer = reinterpret_cast<const void*>(address);
    // A sample of the reader leaves gaps. It shows a limit only if it stops short of the end, and
    // all its blocks together cannot read as much as was written.
    const bool is_whole = ran_whole(*reader.launch);
    if (!is_whole && most_bytes_of_launch(*reader.launch, Access::read, buffer) >=
                         0.9 * most_bytes_of_launch(writer, Access::written, buffer)) {
      continue;
    }
    const auto unread = std::ranges::count_if(results.written, [&](const auto& range) {
      return is_whole ? !overlaps(read, range.first, range.second)
                      : range.first >= read.rbegin()->second;
    });
    // One or two may be a counter, or a total that nothing needs.
    if (unread <= 2) continue;
    fail(at_line(reader.file, reader.line,
                 fmt::format("{} leaves out some of the partial results.", reader.launch->kernel)) +
         fmt::format("\nThe {} of {} write them up to byte {} of a buffer, and this launch reads "
                     "only up to byte {}. There are more of them than it has room for.",
                     support::counted(blocks_in(writer), "block"), writer.kernel,
                     results.written.rbegin()->second, read.rbegin()->second));
  }
}

}  // namespace course::grading
