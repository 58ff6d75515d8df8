// `course grade`: scores for several lessons, of one learner or of a class.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "cli/command.hpp"
#include "cli/exercise/checks.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/exercise/result_json.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/study/progress.hpp"
#include "cli/teaching/formats.hpp"
#include "cli/teaching/roster.hpp"
#include "cli/teaching/student_names.hpp"
#include "cli/teaching/submission.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

std::string score_label(ExitCode code, const Style& style) {
  if (code == ExitCode::not_simulated) return style.yellow("??  ");
  return code == ExitCode::pass ? style.green("ok  ") : style.red("FAIL");
}

std::string lesson_row(const ExerciseResult& result, const Style& style) {
  return fmt::format("  {}  {:<50.50} {:>2} of {:>2}{}\n", score_label(result.exit_code(), style),
                     result.id + "  " + result.title, result.score(), result.max_score(),
                     result.build_error.empty() ? "" : ", no build");
}

std::string learner_summary(const Marks& marks, bool own_work) {
  int passed = 0;
  std::string advice;
  for (const auto& result : marks.lessons) {
    passed += result.passed() ? 1 : 0;
    if (own_work && !result.passed() && advice.empty())
      advice = fmt::format(" See why: make {}-{}", result.kind, result.id);
  }
  const bool has_drills = std::ranges::count(marks.lessons, "drill", &ExerciseResult::kind) > 0;
  return fmt::format("\n{} of {} {} pass, for {} of {} points.{}\n", passed, marks.lessons.size(),
                     has_drills ? "exercises" : "lessons", marks.score(), marks.max_score(),
                     advice);
}

std::string class_table(const std::vector<Marks>& students,
                        const std::vector<std::string>& left_out, const Style& style) {
  std::string text;
  int full_marks = 0;
  std::size_t to_look_at = 0;
  const auto names = unique_names(students);
  for (std::size_t index = 0; index < students.size(); ++index) {
    const Marks& student = students[index];
    const ExitCode code = exit_code_of(student.lessons);
    full_marks += code == ExitCode::pass ? 1 : 0;
    to_look_at += student.warnings.empty() ? 0 : 1;
    text += fmt::format("  {}  {:<50} {:>3} of {:>3}{}\n", score_label(code, style),
                        names[index].text, student.score(), student.max_score(),
                        student.warnings.empty() ? "" : "  " + style.yellow("attention"));
    text += support::wrap(remarks(student), 10);
  }
  text += fmt::format("\n{} of {} have a full score.", full_marks,
                      support::counted(students.size(), "submission"));
  if (to_look_at > 0) {
    text +=
        fmt::format(" Look at the {} flagged for attention before you use the scores.", to_look_at);
  }
  if (!left_out.empty()) {
    text +=
        "\nLeft out, as no student's work: " + support::printable_line(support::listed(left_out));
  }
  return text + "\n";
}

// A submission that has been read, and waits for its results.
struct Submission {
  Submission(const Student& student, const std::vector<Exercise>& lessons, const CourseNames& names)
      : marks{student.name, std::vector<ExerciseResult>(lessons.size())} {
    const Inventory inventory(student.entries);
    answers = find_answers(lessons, inventory, names);
    warn("", student.warnings);
    warn("", inventory.unreadable);
  }

  // Call this once, when every lesson has its result.
  Marks finish(const std::vector<Exercise>& lessons) {
    for (std::size_t index = 0; index < answers.size(); ++index) {
      const ExerciseResult& result = marks.lessons[index];
      marks.origins[result.id] = answers[index].origins;
      warn(support::capitalized(result.label()) + ": ",
           answers[index].warnings(lessons[index], result));
    }
    return std::move(marks);
  }

  void warn(const std::string& heading, const std::vector<std::string>& sentences) {
    for (const auto& text : sentences)
      marks.warnings.push_back(heading + support::printable_line(text));
  }

  Marks marks;
  std::vector<FoundAnswer> answers;
};

void warn_of_shared_names(std::vector<Marks>& students, const Roster& roster) {
  const auto names = unique_names(students);
  for (std::size_t index = 0; index < students.size(); ++index) {
    if (!names[index].shared) continue;
    students[index].warnings.push_back(fmt::format(
        "Another submission has a name that reads the same. This one is {}.",
        support::printable_line(roster.students[index].entries[0].filename().string())));
  }
}

class GradeMany : public Command {
  void declare(Options& options) override {
    options.add("lessons", ids_, "Numbers, names of drills, or `drills`; every lesson by default");
    options.add("--submissions", class_folder_,
                "Grade a class: one folder or archive in this for each student");
    options.add("--from", student_folder_, "Grade the one submission in this folder or archive");
    options.add("--device", device_, device_help);
    options.add("--seed", options_.seed, "Chooses the random data");
    options.add("--timeout", options_.time_limit, "Seconds for each check");
    options.add("-j,--jobs", options_.jobs, "How many cores to use");
    options.add("--json", json_, "Print the results as JSON");
    options.add("--csv", csv_file_, "Write the scores to this file");
    options.add("--junit", junit_file_, "Write JUnit XML to this file");
    options.add("--gradescope", gradescope_folder_,
                "Write Gradescope's results.json in this folder");
    options.add("--classroom", classroom_file_, "Write GitHub's autograding result to this file");
  }

  ExitCode run() override {
    const bool of_class = !class_folder_.empty();
    if (of_class && !(student_folder_.empty() && classroom_file_.empty())) {
      throw std::runtime_error("--from and --classroom are for one submission, not for a class");
    }
    if (options_.jobs < 1) throw std::runtime_error("--jobs must be 1 or more");
    exercises_ = find_exercises(ids_);
    // Students would have to queue for a GPU, and their marks do not need one.
    options_.devices = choose_devices(of_class && device_.empty() ? "sim" : device_);

    const std::vector<Marks> students = of_class ? grade_class() : std::vector{grade_learner()};
    write_reports(students);
    std::vector<ExerciseResult> all;
    for (const auto& student : students) {
      all.insert(all.end(), student.lessons.begin(), student.lessons.end());
    }
    return exit_code_of(all);
  }

  Marks grade_learner() {
    const bool own_work = student_folder_.empty();
    std::optional<Submission> submission;
    if (!own_work) submission.emplace(lone_student(), exercises_, CourseNames());
    options_.show_progress = true;
    prepare_checks(exercises_);
    Marks marks{.name = "lessons"};
    for (std::size_t index = 0; index < exercises_.size(); ++index) {
      const Exercise& exercise = exercises_[index];
      marks.lessons.push_back(own_work
                                  ? grade_own_answer(exercise, options_)
                                  : grade(exercise, submission->answers[index].answer, options_));
      if (!json_) fmt::print("{}", lesson_row(marks.lessons.back(), Style()));
      std::fflush(stdout);
    }
    if (submission) {
      submission->marks.lessons = std::move(marks.lessons);
      marks = submission->finish(exercises_);
    }
    if (json_) {
      fmt::print("{}", own_work ? results_as_json(marks.lessons) : submission_json(marks));
    } else {
      fmt::print("{}{}", support::wrap(remarks(marks), 2), learner_summary(marks, own_work));
    }
    return marks;
  }

  [[nodiscard]] Student lone_student() const {
    const bool is_archive = fs::is_regular_file(student_folder_) && archive_stem(student_folder_);
    if (!is_archive && !fs::is_directory(student_folder_)) {
      throw std::runtime_error(student_folder_ + " is not a folder or an archive");
    }
    return {fs::canonical(student_folder_).filename(), {student_folder_}};
  }

  [[nodiscard]] std::vector<Marks> grade_class() const {
    const CourseNames names;
    const Roster roster = read_roster(class_folder_, names);
    // All is read first, so that no student's code can change what another handed in.
    std::vector<Submission> submissions;
    for (const auto& student : roster.students)
      submissions.emplace_back(student, exercises_, names);
    grade_side_by_side(submissions);

    std::vector<Marks> students;
    for (auto& submission : submissions) students.push_back(submission.finish(exercises_));
    warn_of_shared_names(students, roster);
    fmt::print("{}", json_ ? class_json(students, roster.left_out)
                           : class_table(students, roster.left_out, Style()));
    return students;
  }

  void grade_side_by_side(std::vector<Submission>& submissions) const {
    prepare_checks(exercises_);
    for (const Exercise& exercise : exercises_) provide(exercise.needs);
    GradeOptions options = options_;
    options.jobs = 1;
    options.reuse_results = false;
    const std::size_t count = submissions.size() * exercises_.size();
    std::atomic<std::size_t> done = 0;
    support::in_parallel(count, options_.jobs, [&](std::size_t index) {
      const std::size_t exercise = index % exercises_.size();
      auto& [marks, answers] = submissions[index / exercises_.size()];
      try {
        marks.lessons[exercise] = grade(exercises_[exercise], answers[exercise].answer, options);
      } catch (const support::MachineFault& fault) {
        throw support::MachineFault(fmt::format("no scores were written. In {} of {}, {}",
                                                exercises_[exercise].label(),
                                                support::printable_line(marks.name), fault.what()));
      }
      show_status(fmt::format("Graded {} of {} answers", ++done, count));
    });
    show_status("");
  }

  void write_reports(const std::vector<Marks>& students) const {
    if (!csv_file_.empty()) support::write_file(csv_file_, class_csv(students));
    if (!junit_file_.empty()) support::write_file(junit_file_, class_junit(students));
    if (!classroom_file_.empty()) support::write_file(classroom_file_, classroom_json(students[0]));
    if (gradescope_folder_.empty()) return;
    const auto names = unique_names(students);
    for (std::size_t index = 0; index < students.size(); ++index) {
      const fs::path folder =
          fs::path(gradescope_folder_) / (class_folder_.empty() ? "" : names[index].text);
      support::write_file(folder / "results.json", gradescope_json(students[index]));
    }
  }

  std::vector<std::string> ids_;
  std::vector<Exercise> exercises_;
  std::string class_folder_;
  std::string student_folder_;
  std::string device_;
  GradeOptions options_;
  bool json_ = false;
  std::string csv_file_;
  std::string junit_file_;
  std::string gradescope_folder_;
  std::string classroom_file_;
};

const Registration<GradeMany> grade_command("grade", "Score your answers, or those of a class");

}  // namespace
}  // namespace course::cli
