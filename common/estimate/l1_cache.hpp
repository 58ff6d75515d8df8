/// @file
/// Which loads find their data in L1, from the trace of one multiprocessor.
#pragma once

#include <vector>

#include "sim/activity.hpp"

namespace course::estimate {

/// Shares of what one instruction asks for, from 0 to 1.
struct L1Misses {
  double sectors = 1, lines = 1;
  /// Of its lines, those that it must wait for: another warp may have asked L2 for them just
  /// before.
  double late_lines = 1;
};

/// For each of Activity::instructions, in a cache of this size that evicts the line that has been
/// unused for longest.
std::vector<L1Misses> replay_in_l1(const sim::Activity& activity, double cache_bytes);

}  // namespace course::estimate
