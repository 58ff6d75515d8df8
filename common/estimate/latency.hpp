/// @file
/// How long a warp takes when no other warp is in its way.
///
/// It walks through the SASS as a warp would: each instruction stalls for as long as ptxas planned,
/// and waits for the scoreboards that it names. So loads that are under way together cost one wait.
#pragma once

#include <vector>

#include "estimate/demand.hpp"

namespace course::estimate {

/// Uses of Resource::latency, summed over the longest warps of all blocks. A wait counts for the
/// instruction that is waited for.
std::vector<Use> latency_of(const std::vector<Step>& steps, const std::vector<Service>& services,
                            const sim::Activity& activity, double warps_in_block,
                            const Rates& rates);

}  // namespace course::estimate
