#include "cli/exercise/result.hpp"

#include <algorithm>

namespace course::cli {

std::string_view to_string(Status status) {
  switch (status) {
    case Status::passed:
      return "passed";
    case Status::failed:
      return "failed";
    case Status::skipped:
      return "skipped";
    case Status::not_run:
      return "not-run";
    case Status::not_simulated:
      break;
  }
  return "not-simulated";
}

int ExerciseResult::score() const {
  int sum = 0;
  for (const auto& check : checks) sum += check.score();
  return sum;
}

int ExerciseResult::max_score() const {
  int sum = 0;
  for (const auto& check : checks) sum += check.max_score;
  return sum;
}

bool ExerciseResult::passed() const { return build_error.empty() && first_failure() == nullptr; }

std::string ExerciseResult::explain(const CheckResult& check) const {
  if (check.status == Status::not_run && !build_error.empty()) return build_error;
  std::string where = check.is_fine() ? "" : check.case_name;
  if (!check.machine.empty()) where += (where.empty() ? "On the " : ", on the ") + check.machine;
  return where.empty() ? check.message : where + ":\n" + check.message;
}

const CheckResult* ExerciseResult::first_failure() const {
  const auto found = std::ranges::find_if_not(checks, &CheckResult::is_fine);
  return found == checks.end() ? nullptr : &*found;
}

ExitCode ExerciseResult::exit_code() const {
  if (passed()) return ExitCode::pass;
  const bool beyond_us =
      std::ranges::count(checks, Status::not_simulated, &CheckResult::status) > 0;
  return beyond_us ? ExitCode::not_simulated : ExitCode::wrong;
}

ExitCode exit_code_of(const std::vector<ExerciseResult>& results) {
  ExitCode worst = ExitCode::pass;
  for (const auto& result : results) {
    if (worst != ExitCode::wrong && !result.passed()) worst = result.exit_code();
  }
  return worst;
}

}  // namespace course::cli
