/// @file
/// Finds where a page no longer agrees with the files and commands that it shows.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/lesson/lesson.hpp"

namespace course::book {

struct Drift {
  int line = 0;
  std::string problem;
  std::string evidence;  ///< What was really printed, if that helps
};

struct DriftReport {
  std::vector<Drift> drifts;
  int checked = 0;                    ///< Blocks that were compared with their source
  int unchecked = 0;                  ///< Blocks that say why they cannot be
  std::vector<int> skipped_verdicts;  ///< Their lines, if output is not compared
};

struct DriftOptions {
  bool needs_marks = false;  ///< A block without a mark is a problem
  /// Otherwise only the exit status of a command counts, and no verdict is graded.
  bool compare_output = true;
};

/// Checks the marked blocks and the links of a page: see docs/lesson-text.md.
DriftReport find_drift(const std::filesystem::path& page, const std::optional<cli::Lesson>& lesson,
                       const DriftOptions& options);

}  // namespace course::book
