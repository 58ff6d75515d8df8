/// @file
/// How a grid's blocks share out among the multiprocessors, and how long they then take.
#pragma once

#include <array>

#include "estimate/demand.hpp"

namespace course::estimate {

/// A time in seconds for each resource.
struct TimeByResource {
  std::array<double, resource_count> seconds{};

  double& operator[](Resource resource) { return seconds[static_cast<std::size_t>(resource)]; }
  double operator[](Resource resource) const { return seconds[static_cast<std::size_t>(resource)]; }
};

struct GridShape {
  double blocks = 0, warps_in_block = 0;
  double blocks_per_sm = 1;  ///< How many fit.
  bool has_barriers = false;
  double dram_mix = 0;  ///< See Demand.
};

struct Schedule {
  double seconds = 0;  ///< From the start of the first block to the end of the last.
  /// How long that would be if each resource were the only limit.
  TimeByResource alone;
  double starting_blocks = 0;  ///< The same for the rate at which blocks start.
};

/// `totals` are the sums of the launch's uses.
Schedule schedule_blocks(const TimeByResource& totals, const GridShape& grid,
                         const sim::Activity& activity, const Rates& rates);

}  // namespace course::estimate
