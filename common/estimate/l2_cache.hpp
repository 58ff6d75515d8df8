/// @file
/// What L2 passes on to DRAM, from a sample of the lines that a launch uses.
#pragma once

#include <vector>

#include "estimate/rates.hpp"
#include "sim/activity.hpp"

namespace course::estimate {

/// What one instruction, or a whole launch, moves between L2 and DRAM.
struct DramTraffic {
  double bytes = 0;
  /// The bytes in whole lines that would take as long as its reads, and as its writes.
  double read_cost = 0, write_cost = 0;
  double lines_read = 0;
};

struct L2Misses {
  /// For each of Activity::instructions, if the same launch has just run.
  std::vector<DramTraffic> by_instruction;
  double cold_bytes = 0;   ///< The bytes that DRAM moves if L2 starts empty.
  double least_bytes = 0;  ///< The different bytes that are read, and those that are written.
};

/// The chance that a line has left L2, after this many bytes of lines have been used since.
double chance_of_eviction(double bytes_since, const Rates& rates);

L2Misses replay_in_l2(const sim::Activity& activity, const Rates& rates);

}  // namespace course::estimate
