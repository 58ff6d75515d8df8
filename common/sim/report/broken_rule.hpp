/// @file
/// The words for a limit or an alignment of the hardware that a kernel has broken.
#pragma once

#include "sim/launch.hpp"
#include "sim/shadow/broken_rules.hpp"

namespace course::sim {

/// Adds a finding for each rule whose breach makes a GPU fault or compute something else, and a
/// note for each that a GPU tolerates.
void report_broken_rules(const BrokenRules& rules, const Launch& launch, LaunchResult& result);

}  // namespace course::sim
