// `course hint`: one more hint, for the check that fails.
#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/study/next_hint.hpp"
#include "cli/study/progress.hpp"

namespace course::cli {
namespace {

// From the last verdict if that is of this very answer, and otherwise from a new one.
std::string failing_check(const Lesson& lesson) {
  const LessonRecord record = read_progress()[lesson.id];
  const Standing standing = standing_of(lesson, record);
  if (standing == Standing::failing || standing == Standing::passed) return record.failing_check;
  return first_failing_check(
      grade_own_answer(lesson, {.devices = choose_devices(""), .show_progress = true}));
}

class Hint : public Command {
  void declare(Options& options) override {
    options.add("lesson", id_, "Its number").required = true;
    options.add("--check", check_, "Give a hint for this check, not for the first that fails");
  }

  ExitCode run() override {
    const Lesson lesson = find_lesson(id_);
    const std::string check = check_.empty() ? failing_check(lesson) : check_;
    fmt::print("{}", next_hint(lesson, check, Style()).all);
    return ExitCode::pass;
  }

  std::string id_;
  std::string check_;
};

const Registration<Hint> hint_command("hint", "Show one more hint for the check that fails");

}  // namespace
}  // namespace course::cli
