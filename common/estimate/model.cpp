#include "estimate/model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "estimate/latency.hpp"
#include "estimate/roofline.hpp"
#include "estimate/schedule.hpp"

namespace course::estimate {
namespace {

/// Three of four held-out kernels are within the first (docs/estimate.md). The second is a guess.
constexpr double measured_error = 0.15, unchecked_error = 0.3;
/// As in Nsight Compute, latency is the limiter if no resource is busy for this share of the time.
constexpr double busy_enough = 0.6;
/// Arithmetic that takes this share of the issue slots is the reason that those are the limit.
constexpr double most_slots = 0.75;

int warps_in(const LaunchShape& shape) { return static_cast<int>((shape.block.count() + 31) / 32); }

/// How many blocks the busiest multiprocessor holds at once.
double blocks_held(const LaunchShape& shape, const binary::Gpu& gpu) {
  return std::min<double>(shape.blocks_per_sm,
                          std::ceil(double(shape.grid.count()) / gpu.multiprocessors));
}

OccupancyBound bound_of(const LaunchShape& shape, const binary::Gpu& gpu) {
  constexpr std::size_t shared_unit = 128;
  const std::size_t shared = shape.shared_bytes + gpu.reserved_shared_bytes_per_block;
  const int one_more = shape.blocks_per_sm + 1;
  const double on_each = double(shape.grid.count()) / gpu.multiprocessors;
  if (on_each <= shape.blocks_per_sm - 1 || on_each < 0.9) return OccupancyBound::grid;
  if (one_more * warps_in(shape) * gpu.warp_size > gpu.max_threads_per_sm)
    return OccupancyBound::warps;
  if (one_more > gpu.max_blocks_per_sm) return OccupancyBound::blocks;
  if (one_more * ((shared + shared_unit - 1) / shared_unit * shared_unit) > gpu.shared_bytes_per_sm)
    return OccupancyBound::shared_memory;
  return OccupancyBound::registers;
}

Occupancy occupancy_of(const LaunchShape& shape, const binary::Gpu& gpu) {
  const int blocks = shape.blocks_per_sm;
  const double of_block = warps_in(shape) * warp_lanes / gpu.max_threads_per_sm;
  const double on_each = double(shape.grid.count()) / gpu.multiprocessors;
  return {.blocks_per_sm = blocks,
          .theoretical = blocks * of_block,
          .achieved = std::min<double>(blocks, on_each) * of_block,
          .bound = bound_of(shape, gpu),
          .waves = on_each / blocks,
          .registers = shape.registers,
          .shared_bytes = shape.shared_bytes};
}

// The driver sets aside enough shared memory for all the blocks that fit, whatever the grid.
Residency residency_of(const LaunchShape& shape, const Rates& rates) {
  const double shared = double(shape.shared_bytes + rates.gpu->reserved_shared_bytes_per_block);
  return {rates.l1_bytes - shared * shape.blocks_per_sm,
          double(shape.local_bytes) * 32 * warps_in(shape) * blocks_held(shape, *rates.gpu),
          occupancy_of(shape, *rates.gpu).waves};
}

/// Sets the estimate's limiter, its time by limiter, and the costs of its lines.
void explain(const std::vector<Use>& uses, const TimeByResource& totals, const Schedule& schedule,
             const sim::Activity& activity, Estimate& estimate) {
  std::array<TimeByLimiter, resource_count> by_resource;
  for (const Use& use : uses) {
    if (use.seconds == 0) continue;
    by_resource[static_cast<std::size_t>(use.resource)][use.limiter] +=
        use.seconds / totals[use.resource] * schedule.alone[use.resource];
  }
  TimeByLimiter& times = estimate.by_limiter;
  for (const TimeByLimiter& of_resource : by_resource) {
    std::ranges::transform(times.seconds, of_resource.seconds, times.seconds.begin(),
                           [](double one, double other) { return std::max(one, other); });
  }
  times[Limiter::block_launch] = schedule.starting_blocks;

  const auto& alone = schedule.alone.seconds;
  auto limit =
      static_cast<Resource>(std::max_element(alone.begin(), alone.end() - 1) - alone.begin());
  if (limit == Resource::issue &&
      schedule.alone[Resource::fp32] > most_slots * schedule.alone[limit])
    limit = Resource::fp32;
  const double busiest = std::max(schedule.alone[limit], schedule.alone[Resource::issue]);
  if (busiest < std::min(busy_enough * schedule.seconds, schedule.alone[Resource::latency]))
    limit = Resource::latency;
  const bool is_starved = schedule.starting_blocks > busy_enough * schedule.seconds &&
                          schedule.starting_blocks * busy_enough > busiest;
  estimate.limiter =
      is_starved ? Limiter::block_launch : by_resource[static_cast<std::size_t>(limit)].longest();

  // The time goes mostly to the limit, and a little to the resources that come close to it.
  TimeByResource weights;
  double total_weight = 0;
  const double longest = std::ranges::max(alone);
  for (std::size_t index = 0; index < resource_count; ++index) {
    const bool is_limit = static_cast<Resource>(index) == limit;
    total_weight += weights.seconds[index] = is_limit ? 2 : std::pow(alone[index] / longest, 4);
  }
  std::map<model::Location, TimeByLimiter> by_line;
  for (const Use& use : uses) {
    if (use.seconds == 0) continue;
    by_line[activity.instructions[use.source].location][use.limiter] +=
        use.seconds / totals[use.resource] * weights[use.resource] / total_weight *
        schedule.seconds;
  }
  for (const auto& [location, of_line] : by_line) {
    estimate.lines.push_back(
        {location, std::reduce(of_line.seconds.begin(), of_line.seconds.end()), of_line.longest()});
  }
  std::ranges::stable_sort(estimate.lines, std::greater(), &LineCost::seconds);
}

/// A kernel that sleeps or waits for the clock takes as long as it asks for.
void add_waiting(const sim::Activity& activity, double waves, const Rates& rates,
                 Schedule& schedule) {
  const double waiting = std::ceil(waves) * double(activity.waiting_cycles) / rates.hertz();
  if (activity.waits_for_clock) schedule = {};
  schedule.seconds += waiting;
  schedule.alone[Resource::latency] += waiting;
}

}  // namespace

Prediction predict(const sim::Activity& activity, const MachineCode& code, const LaunchShape& shape,
                   const Rates& rates) {
  const MachineCode guessed = code.empty() ? guess_machine_code(activity) : MachineCode();
  const std::vector<Step> steps = count_executions(code.empty() ? guessed : code, activity);
  Demand demand = demand_of(steps, activity, residency_of(shape, rates), rates);
  std::ranges::copy(latency_of(steps, demand.services, activity, warps_in(shape), rates),
                    std::back_inserter(demand.uses));
  TimeByResource totals;
  for (const Use& use : demand.uses) totals[use.resource] += use.seconds;

  const Occupancy occupancy = occupancy_of(shape, *rates.gpu);
  const GridShape grid{double(shape.grid.count()), double(warps_in(shape)),
                       double(shape.blocks_per_sm), totals[Resource::barrier] > 0, demand.dram_mix};
  Schedule schedule = schedule_blocks(totals, grid, activity, rates);
  add_waiting(activity, occupancy.waves, rates, schedule);

  const double on_gpu = rates.launch_gap_seconds + schedule.seconds;
  const bool is_checked = rates.is_measured && !code.empty();
  Estimate estimate{
      .seconds = std::max(on_gpu, rates.launch_call_seconds),
      .gpu = std::string(rates.gpu->name),
      .is_measured = rates.is_measured,
      .usual_error = is_checked ? measured_error : unchecked_error,
      .grid = shape.grid,
      .block = shape.block,
      .sampled_blocks = activity.blocks_run < shape.grid.count() ? activity.blocks_run : 0,
      .bytes = demand.bytes,
      .roofline = roofline_of(activity, rates),
      .occupancy = occupancy};
  explain(demand.uses, totals, schedule, activity, estimate);
  estimate.by_limiter[Limiter::launch] = rates.launch_call_seconds;
  if (on_gpu <= rates.launch_call_seconds) estimate.limiter = Limiter::launch;

  // Another kernel can use the multiprocessors that this one leaves free.
  const double filling = schedule.seconds * std::min(occupancy.waves, 1.0);
  const double busy =
      std::max({filling, totals[Resource::dram], totals[Resource::l2_reads],
                totals[Resource::l2_writes], totals[Resource::issue] / rates.gpu->multiprocessors});
  return {std::move(estimate), {on_gpu, std::min(busy, schedule.seconds)}};
}

GpuTime ideal_time(double warp_instructions, double dram_bytes, const Rates& rates) {
  const double seconds =
      std::max(warp_instructions / (schedulers * rates.gpu->multiprocessors * rates.hertz()),
               dram_bytes / rates.dram_bytes_per_second());
  return {rates.launch_gap_seconds + seconds, seconds};
}

}  // namespace course::estimate
