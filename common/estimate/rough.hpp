/// @file
/// A first estimate from a launch's counters alone.
#pragma once

#include "binary/gpus.hpp"
#include "estimate/estimate.hpp"
#include "sim/launch.hpp"

namespace course::estimate {

Estimate from_counters(const binary::Gpu& gpu, const sim::Launch& launch,
                       const sim::Profile& profile);

}  // namespace course::estimate
