// `course lesson` and `course solution`: one answer, in full.
#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/exercise/result_json.hpp"
#include "cli/exercise/verdict.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/places.hpp"
#include "cli/study/progress.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

std::string what_next(const Lesson& lesson, const ExerciseResult& result) {
  if (result.exit_code() == ExitCode::not_simulated) {
    return "\nThe simulator cannot run those marked ??, so they may well be right.";
  }
  if (!result.passed()) return " Stuck? make hint-" + lesson.id;
  if (result.partial) return " Now run them all: make lesson-" + lesson.id;
  for (const auto& later : all_lessons()) {
    if (later.place > lesson.place)
      return " Next: " + shown_path(later.learner_folder / "README.md");
  }
  return " That was the last lesson.";
}

template <bool OfSolution>
class GradeOne : public Command {
  void declare(Options& options) override {
    options.add("lesson", id_, "Its number").required = true;
    options.add("--device", device_, device_help);
    options.add("--seed", options_.seed, "Chooses the random data");
    options.add("--check", options_.only_checks, "Run only the checks with these ids");
    options.add("--case", options_.only_case, "Run only the case with this name");
    options.add("--timeout", options_.time_limit, "Seconds for each check");
    options.add("--all", every_failure_, "Show every failure in full");
    options.add("--json", json_, "Print the result as JSON");
    if (!OfSolution) options.add("--from", folder_, "Take the answer from this folder");
  }

  ExitCode run() override {
    const Lesson lesson = find_lesson(id_);
    if (!options_.only_case.empty() && options_.only_checks.size() != 1) {
      throw std::runtime_error("--case needs one --check");
    }
    options_.devices = choose_devices(device_);
    options_.show_progress = true;
    const ExerciseResult result = is_own_work() ? grade_own_answer(lesson, options_)
                                                : grade(lesson, answer_folder(lesson), options_);
    if (json_) {
      fmt::print("{}", results_as_json({result}));
    } else {
      const Style style;
      const VerdictOptions verdict{style, command_line(OfSolution ? "solution" : "lesson", lesson),
                                   every_failure_, command_line("why", lesson)};
      fmt::print("{}{}{}\n", format_checks(result, verdict), format_tally(result, style),
                 is_own_work() ? what_next(lesson, result) : "");
    }
    return result.exit_code();
  }

  [[nodiscard]] bool is_own_work() const { return !OfSolution && folder_.empty(); }

  [[nodiscard]] std::filesystem::path answer_folder(const Lesson& lesson) const {
    auto folder = OfSolution ? lesson.solution_folder : std::filesystem::absolute(folder_);
    if (std::filesystem::is_directory(folder)) return folder;
    throw std::runtime_error(OfSolution ? "this copy of the course has no solutions"
                                        : folder_ + " is not a folder");
  }

  [[nodiscard]] std::string command_line(std::string_view command, const Lesson& lesson) const {
    std::string line =
        fmt::format("{} {} {}", support::shell_quote(shown_path(course_root() / "scripts/course")),
                    command, lesson.id);
    if (!folder_.empty()) line += " --from " + support::shell_quote(folder_);
    // `why` works only on the simulator.
    const bool keeps_device =
        command == "why" ? device_.starts_with("sim:") : !device_.empty() && device_ != "auto";
    if (keeps_device) line += " --device " + support::shell_quote(device_);
    return OfSolution && command == "why" ? line + " --solution" : line;
  }

  std::string id_;
  std::string device_;
  std::string folder_;
  GradeOptions options_;
  bool every_failure_ = false;
  bool json_ = false;
};

const Registration<GradeOne<false>> lesson_command("lesson", "Build and grade your answer");
const Registration<GradeOne<true>> solution_command("solution", "Build and grade the solution");

}  // namespace
}  // namespace course::cli
