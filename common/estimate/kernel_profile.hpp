/// @file
/// All that a profiled run learns about one kernel.
#pragma once

#include <cstddef>
#include <string>

#include "estimate/estimate.hpp"
#include "sim/profile.hpp"

namespace course::estimate {

struct KernelProfile {
  std::string name;  ///< As in the source.
  std::size_t launches = 0;
  sim::Profile profile;      ///< The counters, summed over the launches.
  Estimate estimate;         ///< For its longest launch.
  double total_seconds = 0;  ///< The sum of the estimates for all its launches.
};

}  // namespace course::estimate
