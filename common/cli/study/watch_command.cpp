// `course watch`: grades on every save, and moves on after a pass.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "cli/command.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/exercise/verdict.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/study/keyboard.hpp"
#include "cli/study/next_hint.hpp"
#include "cli/study/overview.hpp"
#include "cli/study/saves.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

constexpr std::chrono::milliseconds poll_interval{40};

// Grades on another thread, so that keys and saves are still seen. Destroying it stops the work.
class BackgroundGrade {
 public:
  BackgroundGrade(const Lesson& lesson, GradeOptions options) {
    options.cancel = &cancel_;
    result_ = std::async(std::launch::async,
                         [lesson, options] { return grade_own_answer(lesson, options); });
  }
  ~BackgroundGrade() { cancel_ = true; }

  [[nodiscard]] bool is_done() const {
    return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  ExerciseResult take() { return result_.get(); }

 private:
  std::atomic<bool> cancel_{false};
  std::future<ExerciseResult> result_;
};

class WatchSession {
 public:
  WatchSession(std::size_t first, GradeOptions options)
      : options_(std::move(options)), current_(first) {}

  void run() {
    start_grading(current_);
    while (true) {
      std::fflush(stdout);
      const auto key = keyboard_.wait(poll_interval);
      if (key == 'q' || key == control_d) return;
      if (key) on_key(*key);
      if (const auto saved = saves_.poll(current_)) start_grading(*saved);
      if (grading_ && grading_->is_done()) show_verdict();
    }
  }

 private:
  static constexpr char control_d = 4;
  static constexpr std::size_t lines_below_page = 3;

  // The rows of the screen that a page leaves empty, which are none if it is too long.
  static std::size_t rows_left_by(const std::string& page) {
    const std::size_t rows = screen_size().rows;
    return rows - std::min(rows, support::lines_of(page).size() + lines_below_page);
  }
  static bool fits(const std::string& page) {
    return support::lines_of(page).size() + lines_below_page <= screen_size().rows;
  }

  void on_key(char key) {
    const std::size_t count = lessons_.size();
    if (key == 'h') ask_for_hint();
    if (key == 'l') show_page(format_overview(read_overview(), current_, style_));
    if (key == 'n') start_grading((current_ + 1) % count);
    if (key == 'p') start_grading((current_ + count - 1) % count);
    if (key == 'r' || key == '\n') start_grading(current_);
  }

  void start_grading(std::size_t index) {
    grading_.reset();
    current_ = index;
    failed_.reset();
    hint_wanted_ = false;
    show_page(fmt::format("{}\n{}\nGrading...\n", heading(), format_task(lesson())));
    grading_.emplace(lesson(), options_);
  }

  void show_verdict() {
    try {
      const ExerciseResult result = grading_->take();
      if (!result.passed()) failed_ = result;
      show_page(result.passed() ? passing_page(result) : failing_page(result));
    } catch (const std::runtime_error& error) {
      show_page(fmt::format("{}\nIt could not be graded: {}\n", heading(), error.what()));
    }
    grading_.reset();
    if (hint_wanted_ && failed_) ask_for_hint();
  }

  // On a small screen, the later checks would push the first failure off the top.
  [[nodiscard]] std::string failing_page(const ExerciseResult& result) const {
    const std::string tally = format_tally(result, style_);
    const std::string page = checks_of(result) + tally + '\n' + format_task(lesson());
    if (fits(page)) return page;
    ExerciseResult first = result;
    if (result.build_error.empty()) {
      first.checks.resize(result.first_failure() - result.checks.data() + 1);
    }
    return fmt::format("{}{} `make lesson-{}` lists them all.\n", checks_of(first), tally,
                       result.id);
  }

  // A hint is no use without its failure. So on a small screen all else goes first, and then the
  // failure's last lines.
  [[nodiscard]] std::string hint_page(const ExerciseResult& result, const HintText& hint) const {
    constexpr std::size_t fewest_lines = 2;
    const std::string page = failing_page(result) + '\n' + hint.all;
    if (fits(page)) return page;
    auto failure = support::lines_of(format_first_failure(result, style_));
    const std::size_t room = std::max(rows_left_by('\n' + hint.newest), fewest_lines);
    failure.resize(std::min(failure.size(), room));
    return support::join(failure, "\n") + "\n\n" + hint.newest;
  }

  [[nodiscard]] std::string checks_of(const ExerciseResult& result) const {
    return format_checks(result, {.style = style_,
                                  .command = "scripts/course lesson " + result.id,
                                  .why_command = "scripts/course why " + result.id});
  }

  // The next starter is not graded yet, so that the pass stays on the screen.
  std::string passing_page(const ExerciseResult& result) {
    const std::string verdict = checks_of(result) + format_tally(result, style_) + "\n\n";
    const auto next = next_open_lesson(read_overview(), current_ + 1);
    if (!next)
      return verdict + style_.green("Every lesson passes. That is the whole course.") + '\n';
    current_ = *next;
    return fmt::format("{}Next is {}\n{}", verdict, heading(), format_task(lesson()));
  }

  void ask_for_hint() {
    if (failed_) {
      const HintText hint = next_hint(lesson(), first_failing_check(*failed_), style_);
      show_page(can_clear_ ? hint_page(*failed_, hint) : hint.all);
      return;
    }
    if (!grading_) start_grading(current_);
    hint_wanted_ = true;
  }

  void show_page(const std::string& text) const {
    fmt::print("{}{}", can_clear_ ? "\033[H\033[2J" : "\n", text);
    const auto key = [&](const char* letter) { return style_.bold(letter); };
    fmt::print(
        "\nWatching lesson {}.  {} hint  {} list  {} next  {} previous  {} regrade  {} quit\n",
        lesson().id, key("h"), key("l"), key("n"), key("p"), key("r"), key("q"));
  }

  [[nodiscard]] const Lesson& lesson() const { return lessons_[current_]; }
  [[nodiscard]] std::string heading() const {
    return style_.bold(fmt::format("Lesson {}: {}", lesson().id, lesson().title));
  }

  const std::vector<Lesson> lessons_ = all_lessons();
  const GradeOptions options_;
  const Style style_;
  const bool can_clear_ = isatty(STDOUT_FILENO) != 0 &&
                          support::environment_variable("TERM").value_or("dumb") != "dumb";
  Keyboard keyboard_;
  SaveDetector saves_{lessons_};
  std::size_t current_;
  std::optional<ExerciseResult> failed_;  // The verdict that is on the screen
  bool hint_wanted_ = false;
  std::optional<BackgroundGrade> grading_;
};

class Watch : public Command {
  void declare(Options& options) override {
    options.add("lesson", id_, "Where to start; by default, the first lesson that is not done");
    options.add("--device", device_, device_help);
  }

  ExitCode run() override {
    GradeOptions options{.devices = choose_devices(device_)};
    WatchSession(first_lesson(), std::move(options)).run();
    return ExitCode::pass;
  }

  [[nodiscard]] std::size_t first_lesson() const {
    const Overview overview = read_overview();
    if (overview.empty()) throw std::runtime_error("this course has no lessons");
    if (id_.empty()) return next_open_lesson(overview).value_or(overview.size() - 1);
    const auto name_of = [](const LessonStanding& entry) { return entry.lesson.name; };
    return std::ranges::find(overview, find_lesson(id_).name, name_of) - overview.begin();
  }

  std::string id_;
  std::string device_;
};

const Registration<Watch> watch_command("watch", "Grade on every save, and move on after a pass");

}  // namespace
}  // namespace course::cli
