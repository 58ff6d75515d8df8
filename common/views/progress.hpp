/// @file
/// The words for how far a stopped program had come, and for what to try about it.
#pragma once

#include <optional>
#include <string>

#include "model/progress.hpp"

namespace course::views {

/// "12 of the 40 launches made so far had finished." Empty if the program had launched nothing.
std::string describe(const model::Progress& progress);

/// The note for a run that is heading past its time limit. `kernel` is the one that is running:
/// "the kernel scale at a.cu:12".
std::string describe_projection(const std::string& kernel, double projected_seconds,
                                double allowed_seconds);

/// Whether the program was slow or stuck when its time ran out, and what to look for. There is no
/// `progress` if the simulator did not say how far it had come.
std::string time_limit_advice(const std::optional<model::Progress>& progress);

}  // namespace course::views
