// `course hint`: one more hint, for the check that fails.
#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/study/next_hint.hpp"
#include "cli/study/progress.hpp"

namespace course::cli {
namespace {

// From the last verdict if that is of this very answer, and otherwise from a new one.
std::string failing_check(const Exercise& exercise) {
  const ExerciseRecord record = read_progress()[exercise.id];
  const Standing standing = standing_of(exercise, record);
  if (standing == Standing::failing || standing == Standing::passed) return record.failing_check;
  return first_failing_check(
      grade_own_answer(exercise, {.devices = choose_devices(""), .show_progress = true}));
}

class Hint : public Command {
  void declare(Options& options) override {
    options.add("lesson", id_, exercise_help).required = true;
    options.add("--check", check_, "Give a hint for this check, not for the first that fails");
  }

  ExitCode run() override {
    const Exercise exercise = find_exercise(id_);
    const std::string check = check_.empty() ? failing_check(exercise) : check_;
    fmt::print("{}", next_hint(exercise, check, Style()).all);
    return ExitCode::pass;
  }

  std::string id_;
  std::string check_;
};

const Registration<Hint> hint_command("hint", "Show one more hint for the check that fails");

}  // namespace
}  // namespace course::cli
