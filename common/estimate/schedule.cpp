#include "estimate/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

namespace course::estimate {
namespace {

constexpr double most_blocks_dealt = 1 << 14;

/// The time of two things that overlap: their p-norm.
double overlapped(double one, double other, double p) {
  const double longer = std::max(one, other);
  if (longer == 0) return 0;
  return longer * std::pow(1 + std::pow(std::min(one, other) / longer, p), 1 / p);
}

/// The blocks' lengths as multiples of the mean, and where in the grid's work each begins.
struct RelativeBlock {
  double work = 1, longest_warp = 1;
  double begins = 0;  ///< The share of the work that is done when it starts.
};

// A block that is not listed is taken to be like the nearest that is.
std::vector<RelativeBlock> relative_blocks(const sim::Activity& activity, const GridShape& grid,
                                           double resident) {
  const double count = std::min(grid.blocks, most_blocks_dealt), spacing = grid.blocks / count;
  std::vector<RelativeBlock> blocks;
  double work = 0, longest = 0;
  auto listed = activity.blocks.begin();
  for (std::size_t number = 0; double(number) < count; ++number) {
    const double index = double(number) * spacing;
    while (listed + 1 != activity.blocks.end() &&
           double(listed[0].index + listed[1].index) < 2 * index)
      ++listed;
    blocks.push_back({listed->instructions, listed->longest_warp, work});
    work += listed->instructions;
    longest += listed->longest_warp;
  }
  // The longest of all is always listed, and must not be missed.
  const sim::BlockActivity& slowest =
      *std::ranges::max_element(activity.blocks, {}, &sim::BlockActivity::longest_warp);
  blocks[static_cast<std::size_t>(double(slowest.index) / spacing)].longest_warp =
      slowest.longest_warp;

  const auto ahead = static_cast<std::size_t>(resident / spacing);
  for (std::size_t number = blocks.size(); number-- > 0;) {
    blocks[number].begins = number < ahead ? 0 : blocks[number - ahead].begins / work;
    blocks[number].work *= count / work;
    blocks[number].longest_warp *= count / longest;
  }
  return blocks;
}

/// The work of the busiest multiprocessor, in mean blocks. The first blocks are dealt out in turn,
/// and each later one goes to the multiprocessor that has had the least work.
double busiest_load(const std::vector<RelativeBlock>& blocks, std::size_t multiprocessors,
                    double resident) {
  std::vector<double> loads(multiprocessors);
  const std::size_t dealt = std::min(blocks.size(), static_cast<std::size_t>(resident));
  for (std::size_t number = 0; number < dealt; ++number)
    loads[number % multiprocessors] += blocks[number].work;
  std::ranges::make_heap(loads, std::greater());
  for (std::size_t number = dealt; number < blocks.size(); ++number) {
    std::ranges::pop_heap(loads, std::greater());
    loads.back() += blocks[number].work;
    std::ranges::push_heap(loads, std::greater());
  }
  return std::ranges::max(loads);
}

/// How much the work of `blocks_per_sm` blocks differs by chance, among those that end the launch.
double deviation_of_load(const std::vector<RelativeBlock>& blocks, double blocks_per_sm,
                         double resident) {
  const auto last =
      std::span(blocks).last(std::min(blocks.size(), 2 * static_cast<std::size_t>(resident)));
  double sum = 0, squares = 0, most = 0;
  for (const RelativeBlock& block : last) {
    sum += block.work;
    squares += block.work * block.work;
    most = std::max(most, block.work);
  }
  const double mean = sum / double(last.size());
  const double variance = std::max(squares / double(last.size()) - mean * mean, 0.0);
  return std::min(std::sqrt(variance * (blocks_per_sm - 1)), (most - mean) * (blocks_per_sm - 1));
}

/// The time of a multiprocessor's parts together. Those that are stages of one path overlap wholly.
/// The schedulers and their pipes take `slowdown` times as long, if not all of them are in use.
double pipe_seconds(const TimeByResource& times, double slowdown, const Rates& rates) {
  using enum Resource;
  double seconds = std::max({times[issue], times[fp32], times[multiply], times[integer]});
  for (const Resource other : {fp64, special})
    seconds = overlapped(seconds, times[other], rates.pipe_overlap);
  seconds *= slowdown;
  for (const double shared : {std::max({times[load_store], times[port_in], times[port_out]}),
                              times[barrier], times[constant]})
    seconds = overlapped(seconds, shared, rates.pipe_overlap);
  return overlapped(seconds, times[tensor] * slowdown, rates.tensor_overlap);
}

/// The time of the parts that the whole GPU shares.
double memory_seconds(const TimeByResource& times, const Rates& rates) {
  using enum Resource;
  const double l2 = overlapped(times[l2_reads], times[l2_writes], rates.l2_overlap);
  return std::max(overlapped(l2, times[dram], rates.dram_overlap), times[hottest_atomics]);
}

/// The times of one mean block.
struct BlockTimes {
  double pipes = 0, pipes_of_one_warp = 0, memory = 0, latency = 0;
};

/// The time of blocks that run together: `on_sm` of them on a multiprocessor, of `in_all`.
double wave_seconds(const BlockTimes& block, double on_sm, double in_all, const GridShape& grid,
                    const Rates& rates) {
  const double waiting = overlapped(
      block.latency, in_all * block.memory,
      std::lerp(rates.memory_latency_overlap, rates.mixed_latency_overlap, grid.dram_mix));
  const double p =
      rates.pipe_latency_overlap -
      (grid.has_barriers ? (rates.pipe_latency_overlap - rates.lockstep_overlap) / on_sm : 0);
  // A warp's own use of the pipes is in its latency, and must not count twice.
  const double pipes = on_sm * block.pipes;
  const double twice =
      overlapped(waiting, std::min({block.pipes_of_one_warp, pipes, waiting}), p) - waiting;
  return std::max(overlapped(waiting, pipes, p) - twice, pipes);
}

}  // namespace

Schedule schedule_blocks(const TimeByResource& totals, const GridShape& grid,
                         const sim::Activity& activity, const Rates& rates) {
  const double multiprocessors = rates.gpu->multiprocessors;
  const double resident = grid.blocks_per_sm * multiprocessors;
  const std::vector<RelativeBlock> blocks = relative_blocks(activity, grid, resident);
  const double even_load = std::ceil(grid.blocks / multiprocessors);
  const double load =
      grid.blocks > most_blocks_dealt
          ? even_load
          : busiest_load(blocks, rates.gpu->multiprocessors, resident) +
                rates.uneven_dealing *
                    deviation_of_load(blocks, std::min(grid.blocks_per_sm, even_load), resident);

  Schedule schedule;
  BlockTimes mean{pipe_seconds(totals, 1, rates) / grid.blocks,
                  pipe_seconds(totals, schedulers, rates) / grid.blocks / grid.warps_in_block,
                  memory_seconds(totals, rates) / grid.blocks};
  for (std::size_t index = 0; index < resource_count; ++index) {
    const auto resource = static_cast<Resource>(index);
    const double each = totals[resource] / grid.blocks;
    if (resource == Resource::latency) {
      mean.latency = each;
    } else if (is_in_multiprocessor(resource)) {
      schedule.alone[resource] = each * load;
    } else {
      schedule.alone[resource] = totals[resource];
    }
  }

  const double full_waves = std::floor(grid.blocks / resident);
  const double left_over = grid.blocks - full_waves * resident;
  const double turnover =
      (rates.block_turnover_cycles + rates.warp_turnover_cycles * grid.warps_in_block) /
      rates.hertz();
  const double waves = std::ceil(grid.blocks / resident);
  const BlockTimes busiest{mean.pipes * load / even_load, mean.pipes_of_one_warp, mean.memory,
                           mean.latency + turnover * (waves - 1) / waves};
  double seconds = full_waves * wave_seconds(busiest, grid.blocks_per_sm, resident, grid, rates);
  if (left_over > 0)
    seconds +=
        wave_seconds(busiest, std::ceil(left_over / multiprocessors), left_over, grid, rates);
  schedule.alone[Resource::latency] = waves * busiest.latency;

  // A block that is much longer than the rest is still running when they have ended.
  schedule.seconds = seconds;
  for (const RelativeBlock& block : blocks) {
    const double latency = mean.latency * block.longest_warp;
    schedule.alone[Resource::latency] = std::max(schedule.alone[Resource::latency], latency);
    schedule.seconds = std::max(schedule.seconds, block.begins * seconds + latency);
  }
  schedule.starting_blocks = grid.blocks * rates.block_start_seconds;
  schedule.seconds =
      overlapped(schedule.seconds, schedule.starting_blocks, rates.block_start_overlap);
  const double hidden = 1 - schedule.alone[Resource::latency] / schedule.seconds;
  schedule.seconds += hidden * std::min(mean.latency, rates.start_up_seconds);
  return schedule;
}

}  // namespace course::estimate
