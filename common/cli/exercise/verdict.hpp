/// @file
/// A result as the learner reads it.
#pragma once

#include <string>

#include "cli/exercise/result.hpp"
#include "cli/terminal.hpp"

namespace course::cli {

struct VerdictOptions {
  Style style = Style::plain();
  /// The command that graded it, for saying how to rerun one case. Empty leaves that out.
  std::string command;
  /// Otherwise only the first failure is shown whole, and the others in a few lines.
  bool every_failure = false;
  /// The same for `course why`, which is offered for a wrong element: "scripts/course why 02".
  std::string why_command;
};

/// The heading and every check.
std::string format_checks(const ExerciseResult& result, const VerdictOptions& options);

/// Just that failure, of a result that did not pass.
std::string format_first_failure(const ExerciseResult& result, const Style& style);

/// "2 of 3 checks pass."
std::string format_tally(const ExerciseResult& result, const Style& style);

}  // namespace course::cli
