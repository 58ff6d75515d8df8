/// @file
/// The JSON report of a run: the simulator keeps it while a program runs, and `course run` adds
/// what only it can know.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "estimate/kernel_profile.hpp"
#include "model/diagnostic.hpp"
#include "model/ending.hpp"
#include "model/progress.hpp"

namespace course::views {

struct Report {
  model::Ending ending = model::Ending::running;
  std::string message;  ///< What was not simulated, or where the program was when it was stopped
  std::vector<model::Diagnostic> findings;
  std::vector<model::Diagnostic> notes;
  std::optional<model::Progress> progress;       ///< Only if the program was asked to stop
  std::vector<estimate::KernelProfile> kernels;  ///< Only in a profiled run
};

/// Empty if there is no such file, or it is damaged.
Report read_report(const std::filesystem::path& file);

std::string report_json(const Report& report);

}  // namespace course::views
