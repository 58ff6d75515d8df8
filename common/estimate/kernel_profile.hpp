/// @file
/// All that a profiled run learns about one kernel.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "estimate/estimate.hpp"
#include "sim/profile.hpp"

namespace course::estimate {

/// A kernel's times on a real GPU.
struct Measured {
  std::string gpu;
  double seconds = 0;        ///< The median of the launches with the estimate's grid and block.
  double total_seconds = 0;  ///< Of all launches.
};

struct KernelProfile {
  std::string name;       ///< As in the source.
  std::string full_name;  ///< With its namespace, template arguments and parameters.
  std::size_t launches = 0;
  sim::Profile profile;      ///< The counters, summed over the launches.
  Estimate estimate;         ///< For its longest launch.
  double total_seconds = 0;  ///< The sum of the estimates for all its launches.
  std::optional<Measured> measured;
};

}  // namespace course::estimate
