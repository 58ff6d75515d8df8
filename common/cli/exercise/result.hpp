/// @file
/// What grading one answer found.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace course::cli {

/// The name of the check that stands for a compile error, in answers.toml and hints.md.
inline constexpr std::string_view build_check = "build";

enum class Status {
  passed,
  failed,
  skipped,        ///< It cannot run on this machine, so it is left out of the score
  not_run,        ///< The answer does not build
  not_simulated,  ///< The answer uses something that the simulator lacks
};

/// "passed", "failed", "skipped", "not-run" or "not-simulated".
std::string_view to_string(Status status);

struct CheckResult {
  std::string id;
  std::string name;
  int step = 0;  ///< From 1, or 0 if it belongs to none
  int max_score = 1;
  Status status = Status::not_run;
  std::string message;        ///< Plain text whose first line makes sense alone
  std::string case_name;      ///< Of the case that failed
  std::string machine;        ///< Where it failed, unless that is the exercise's simulated GPU
  std::string wrong_element;  ///< The first of a wrong output, as "out[37]"
  bool ran_on_gpu = false;
  bool timed_out = false;

  [[nodiscard]] int score() const { return status == Status::passed ? max_score : 0; }
  [[nodiscard]] bool is_fine() const {
    return status == Status::passed || status == Status::skipped;
  }
};

struct ExerciseResult {
  std::string kind = "lesson";  ///< See ExerciseLayout
  std::string id;
  std::string title;
  std::vector<std::string> steps;
  std::string simulated;    ///< "RTX 3090 (sm_86)"
  std::string gpu;          ///< The real one, if any
  std::string gpu_skipped;  ///< Why the checks do not run on it, if they do not
  std::uint64_t seed = 0;
  std::string fingerprint;  ///< Of the answer
  bool partial = false;     ///< Only some checks or cases were asked for
  std::string build_error;
  std::string warnings;  ///< The compiler's, which cost no points
  std::vector<CheckResult> checks;

  /// "lesson 02"
  [[nodiscard]] std::string label() const { return kind + ' ' + id; }
  [[nodiscard]] int score() const;
  [[nodiscard]] int max_score() const;
  [[nodiscard]] bool passed() const;
  [[nodiscard]] ExitCode exit_code() const;
  /// All that there is to say about one check: its case, machine and message, or the build error.
  [[nodiscard]] std::string explain(const CheckResult& check) const;
  /// Null if the exercise passed.
  [[nodiscard]] const CheckResult* first_failure() const;
};

/// The worst of several: a wrong answer outweighs one that is not simulated.
ExitCode exit_code_of(const std::vector<ExerciseResult>& results);

}  // namespace course::cli
