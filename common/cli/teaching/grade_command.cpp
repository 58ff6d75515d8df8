// `course grade`: scores for several lessons, of one learner or of a class.
#include <fmt/format.h>

#include <atomic>

#include "cli/command.hpp"
#include "cli/lesson/checks.hpp"
#include "cli/lesson/grade.hpp"
#include "cli/lesson/result_json.hpp"
#include "cli/study/progress.hpp"
#include "cli/teaching/formats.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

std::string score_label(ExitCode code, const Style& style) {
  if (code == ExitCode::not_simulated) return style.yellow("??  ");
  return code == ExitCode::pass ? style.green("ok  ") : style.red("FAIL");
}

std::string lesson_row(const LessonResult& result, const Style& style) {
  return fmt::format("  {}  {}  {:<46.46} {:>2} of {:>2}{}\n",
                     score_label(result.exit_code(), style), result.id, result.title,
                     result.score(), result.max_score(),
                     result.build_error.empty() ? "" : ", no build");
}

std::string learner_summary(const Marks& marks, bool own_work) {
  int passed = 0;
  std::string advice;
  for (const auto& result : marks.lessons) {
    passed += result.passed() ? 1 : 0;
    if (own_work && !result.passed() && advice.empty())
      advice = " See why: make lesson-" + result.id;
  }
  return fmt::format("\n{} of {} lessons pass, for {} of {} points.{}\n", passed,
                     marks.lessons.size(), marks.score(), marks.max_score(), advice);
}

std::string class_table(const std::vector<Marks>& students, const Style& style) {
  std::string text;
  int full_marks = 0;
  for (const auto& student : students) {
    const ExitCode code = exit_code_of(student.lessons);
    full_marks += code == ExitCode::pass ? 1 : 0;
    text +=
        fmt::format("  {}  {:<50.50} {:>3} of {:>3}\n", score_label(code, style),
                    support::printable_line(student.name), student.score(), student.max_score());
  }
  return text + fmt::format("\n{} of {} have full marks.\n", full_marks,
                            support::counted(students.size(), "submission"));
}

class GradeMany : public Command {
  void declare(Options& options) override {
    options.add("lessons", ids_, "Their numbers; all of them if none is given");
    options.add("--submissions", class_folder_,
                "Grade a class: one folder in this for each student");
    options.add("--from", student_folder_, "Grade the one submission in this folder");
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
    lessons_ = find_lessons(ids_);
    // Students would have to queue for a GPU, and their marks do not need one.
    options_.devices = choose_devices(of_class && device_.empty() ? "sim" : device_);

    const std::vector<Marks> students = of_class ? grade_class() : std::vector{grade_learner()};
    if (json_) {
      fmt::print("{}", of_class ? class_json(students) : results_as_json(students[0].lessons));
    } else {
      fmt::print("{}", of_class ? class_table(students, Style())
                                : learner_summary(students[0], student_folder_.empty()));
    }
    write_reports(students);
    std::vector<LessonResult> all;
    for (const auto& student : students) {
      all.insert(all.end(), student.lessons.begin(), student.lessons.end());
    }
    return exit_code_of(all);
  }

  Marks grade_learner() {
    const bool own_work = student_folder_.empty();
    if (!own_work && !fs::is_directory(student_folder_)) {
      throw std::runtime_error(student_folder_ + " is not a folder");
    }
    options_.show_progress = true;
    prepare_checks(lessons_);
    Marks marks{.name = own_work ? "lessons" : fs::canonical(student_folder_).filename()};
    for (const auto& lesson : lessons_) {
      marks.lessons.push_back(
          own_work ? grade_own_answer(lesson, options_)
                   : grade(lesson, read_submission(lesson, student_folder_), options_));
      if (!json_) fmt::print("{}", lesson_row(marks.lessons.back(), Style()));
      std::fflush(stdout);
    }
    return marks;
  }

  [[nodiscard]] std::vector<Marks> grade_class() const {
    // All is read first, so that no student's code can change what another handed in.
    std::vector<Marks> students;
    std::vector<Answer> answers;
    for (const auto& folder : student_folders(class_folder_)) {
      students.push_back({folder.filename(), std::vector<LessonResult>(lessons_.size())});
      for (const auto& lesson : lessons_) answers.push_back(read_submission(lesson, folder));
    }
    prepare_checks(lessons_);
    GradeOptions options = options_;
    options.jobs = 1;
    options.reuse_results = false;
    std::atomic<std::size_t> done = 0;
    support::in_parallel(answers.size(), options_.jobs, [&](std::size_t index) {
      const std::size_t lesson = index % lessons_.size();
      students[index / lessons_.size()].lessons[lesson] =
          grade(lessons_[lesson], answers[index], options);
      show_status(fmt::format("Graded {} of {} answers", ++done, answers.size()));
    });
    show_status("");
    return students;
  }

  void write_reports(const std::vector<Marks>& students) const {
    if (!csv_file_.empty()) support::write_file(csv_file_, class_csv(students));
    if (!junit_file_.empty()) support::write_file(junit_file_, class_junit(students));
    if (!classroom_file_.empty()) support::write_file(classroom_file_, classroom_json(students[0]));
    if (gradescope_folder_.empty()) return;
    for (const auto& student : students) {
      const fs::path folder =
          fs::path(gradescope_folder_) / (class_folder_.empty() ? "" : student.name);
      support::write_file(folder / "results.json", gradescope_json(student));
    }
  }

  std::vector<std::string> ids_;
  std::vector<Lesson> lessons_;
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
