/// @file
/// What each limiter is called, and what to try against it.
#pragma once

#include <string>
#include <string_view>

#include "estimate/estimate.hpp"
#include "sim/profile.hpp"

namespace course::views {

/// Nsight Compute's name for it, where that has one: "DRAM Throughput".
std::string_view title_of(estimate::Limiter limiter);

/// A phrase that says what that is.
std::string_view meaning_of(estimate::Limiter limiter);

/// Whether it is a part of the GPU that can be busy, as opposed to a wait.
bool is_throughput(estimate::Limiter limiter);

/// What to try on a line with these counters, whose time goes to `limiter`.
std::string advice_on(estimate::Limiter limiter, const sim::Counters& line,
                      const estimate::Estimate& kernel);

/// Loads, stores and atomics together.
sim::Traffic global_traffic(const sim::Counters& counters);
sim::Traffic shared_traffic(const sim::Counters& counters);
sim::Traffic local_traffic(const sim::Counters& counters);

}  // namespace course::views
