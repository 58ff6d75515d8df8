/// @file
/// Turns a launch's mistakes into its findings and notes.
#pragma once

#include <vector>

#include "sim/launch.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

/// One finding for each mistake, the cause first and without its after-effects.
std::vector<Finding> findings_of(const MistakeLog& log, const Launch& launch, Fault fault);

/// The launch's notes, at most one of each kind. `has_findings` leaves out those that a mistake may
/// have caused.
std::vector<model::Diagnostic> notes_of(const MistakeLog& log, const Launch& launch,
                                        bool has_findings);

}  // namespace course::sim
