#include "estimate/rough.hpp"

#include <algorithm>

namespace course::estimate {

Estimate from_counters(const binary::Gpu& gpu, const sim::Launch& launch,
                       const sim::Profile& profile) {
  const double cycles_per_second = gpu.clock_khz * 1e3 * gpu.multiprocessors;
  const auto times_of = [&](const sim::Counters& counters) {
    TimeByLimiter times;
    times[Limiter::issue] = double(counters.instructions) / 4 / cycles_per_second;
    times[Limiter::shared] =
        double(counters.shared_loads.wavefronts + counters.shared_stores.wavefronts) /
        cycles_per_second;
    times[Limiter::dram] = 32.0 *
                           double(counters.global_loads.sectors + counters.global_stores.sectors) /
                           gpu.peak_bytes_per_second();
    times[Limiter::atomics] = double(counters.global_atomics.threads) / (gpu.clock_khz * 1e3);
    return times;
  };
  const sim::Counters& total = profile.total;
  Estimate estimate{.by_limiter = times_of(total),
                    .gpu = std::string(gpu.name),
                    .usual_error = 0.5,
                    .grid = launch.grid,
                    .block = launch.block};
  const Limiter busiest = estimate.by_limiter.longest();
  estimate.by_limiter[Limiter::launch] = 2e-6;
  estimate.seconds = estimate.by_limiter[Limiter::launch] + estimate.by_limiter[busiest];
  estimate.limiter = estimate.by_limiter.longest();
  const double moved = estimate.by_limiter[Limiter::dram] * gpu.peak_bytes_per_second();
  estimate.bytes = {double(total.global_loads.bytes + total.global_stores.bytes), moved, moved,
                    moved};
  estimate.roofline = {2.0 * double(total.multiply_adds), Precision::fp32, 256 * cycles_per_second,
                       gpu.peak_bytes_per_second()};
  const int blocks = int(launch.resident_blocks / launch.multiprocessors);
  const double held = double(blocks * launch.block.count()) / gpu.max_threads_per_sm;
  const double waves = double(launch.grid.count()) / launch.resident_blocks;
  estimate.occupancy = {blocks, held, held * std::min(waves, 1.0),
                        waves < 1 ? OccupancyBound::grid : OccupancyBound::warps, waves};
  for (const sim::LineProfile& line : profile.lines)
    estimate.lines.push_back({line.location, times_of(line.counters)[busiest], busiest});
  std::ranges::stable_sort(estimate.lines, std::greater(), &LineCost::seconds);
  return estimate;
}

}  // namespace course::estimate
