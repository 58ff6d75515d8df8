// `course lesson`, `course drill` and `course solution`: one answer, in full.
#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/exercise/result_json.hpp"
#include "cli/exercise/verdict.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/lesson/drill.hpp"
#include "cli/lesson/route.hpp"
#include "cli/places.hpp"
#include "cli/study/chosen_route.hpp"
#include "cli/study/progress.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

std::string what_next(const Exercise& exercise, const ExerciseResult& result) {
  if (result.exit_code() == ExitCode::not_simulated) {
    return "\nThe simulator cannot run those marked ??, so they may well be right.";
  }
  if (!result.passed()) {
    const bool is_correct =
        exercise.is_drill() && !result.partial && is_check_of_speed(first_failing_check(result));
    return (is_correct ? " It is correct. Now make it fast.\n" : " ") +
           ("Stuck? make hint-" + exercise.id);
  }
  if (result.partial) return " Now run them all: " + exercise.make_command();
  const std::vector<Stop> stops = stops_on(chosen_route());
  const auto here =
      std::ranges::find(stops, exercise.id, [](const Stop& s) { return s.exercise.id; });
  if (here == stops.end()) return " `make` shows what is next.";
  if (here + 1 == stops.end()) return " That was the last " + exercise.kind + ".";
  return " Next: " + shown_path(here[1].exercise.learner_folder / "README.md");
}

enum class Graded { lesson, solution, drill };

template <Graded What>
class GradeOne : public Command {
  void declare(Options& options) override {
    options
        .add(What == Graded::drill ? "drill" : "lesson", id_,
             What == Graded::drill ? "Its name" : exercise_help)
        .required = true;
    options.add("--device", device_, device_help);
    options.add("--seed", options_.seed, "Chooses the random data");
    options.add("--check", options_.only_checks, "Run only the checks with these ids");
    options.add("--case", options_.only_case, "Run only the case with this name");
    options.add("--timeout", options_.time_limit, "Seconds for each check");
    options.add("--all", every_failure_, "Show every failure in full");
    options.add("--json", json_, "Print the result as JSON");
    if (What != Graded::solution)
      options.add("--from", folder_, "Take the answer from this folder");
    if (What == Graded::drill)
      options.add("--solution", of_solution_, "Grade the reference answer");
  }

  ExitCode run() override {
    const Exercise exercise = What == Graded::drill ? find_drill(id_) : find_exercise(id_);
    if (of_solution_ && !folder_.empty()) throw std::runtime_error("choose --from or --solution");
    if (!options_.only_case.empty() && options_.only_checks.size() != 1) {
      throw std::runtime_error("--case needs one --check");
    }
    options_.devices = choose_devices(device_);
    options_.show_progress = true;
    const ExerciseResult result = is_own_work()
                                      ? grade_own_answer(exercise, options_)
                                      : grade(exercise, answer_folder(exercise), options_);
    if (json_) {
      fmt::print("{}", results_as_json({result}));
    } else {
      const Style style;
      const VerdictOptions verdict{
          style, command_line(of_solution_ ? "solution" : exercise.kind, exercise), every_failure_,
          command_line("why", exercise)};
      fmt::print("{}{}{}\n", format_checks(result, verdict), format_tally(result, style),
                 is_own_work() ? what_next(exercise, result) : "");
    }
    return result.exit_code();
  }

  [[nodiscard]] bool is_own_work() const { return !of_solution_ && folder_.empty(); }

  [[nodiscard]] std::filesystem::path answer_folder(const Exercise& exercise) const {
    auto folder = of_solution_ ? exercise.solution_folder : std::filesystem::absolute(folder_);
    if (std::filesystem::is_directory(folder)) return folder;
    throw std::runtime_error(of_solution_ ? "this copy of the course has no solutions"
                                          : folder_ + " is not a folder");
  }

  [[nodiscard]] std::string command_line(std::string_view command, const Exercise& exercise) const {
    std::string line =
        fmt::format("{} {} {}", support::shell_quote(shown_path(course_root() / "scripts/course")),
                    command, exercise.id);
    if (!folder_.empty()) line += " --from " + support::shell_quote(folder_);
    // `why` works only on the simulator.
    const bool keeps_device =
        command == "why" ? device_.starts_with("sim:") : !device_.empty() && device_ != "auto";
    if (keeps_device) line += " --device " + support::shell_quote(device_);
    return of_solution_ && command == "why" ? line + " --solution" : line;
  }

  std::string id_;
  std::string device_;
  std::string folder_;
  GradeOptions options_;
  bool of_solution_ = What == Graded::solution;
  bool every_failure_ = false;
  bool json_ = false;
};

const Registration<GradeOne<Graded::lesson>> lesson_command("lesson",
                                                            "Build and grade your answer");
const Registration<GradeOne<Graded::drill>> drill_command("drill",
                                                          "Build and grade your answer to a drill");
const Registration<GradeOne<Graded::solution>> solution_command("solution",
                                                                "Build and grade the solution");

}  // namespace
}  // namespace course::cli
