/// @file
/// The remarks that say where the race check was cut short.
#pragma once

#include <vector>

#include "sim/launch.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

/// Adds a remark to `notes` for each limit that the launch met.
void remark_on_race_check(const MistakeLog& log, const Launch& launch,
                          std::vector<model::Diagnostic>& notes);

}  // namespace course::sim
