/// @file
/// The program that is debugged, as the command line has built it.
#pragma once

#include <filesystem>
#include <string>

#include "support/process.hpp"

namespace course::debugger {

struct Target {
  /// Its environment loads the simulator and the agent, and names the file for the report.
  support::Process process;
  /// For a lesson: the failure, the learner's files, and the cache where nvcc compiled copies.
  std::string description;
  std::filesystem::path answer_folder, cache_folder;
  /// Seconds after which a running program is stopped as by Ctrl-C. 0 is no limit.
  double time_limit = 0;

  [[nodiscard]] bool is_lesson() const { return !answer_folder.empty(); }
};

}  // namespace course::debugger
