/// @file
/// Turns a launch's mistakes into its findings.
#pragma once

#include <vector>

#include "sim/launch.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

/// One finding for each mistake, the cause first and without its after-effects.
std::vector<Finding> findings_of(const MistakeLog& log, const Launch& launch, Fault fault);

}  // namespace course::sim
