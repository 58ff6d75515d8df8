// `course watch`: grades on every save, and moves on after a pass.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "cli/command.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/exercise/verdict.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/study/chosen_route.hpp"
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
  BackgroundGrade(const Exercise& exercise, GradeOptions options) {
    options.cancel = &cancel_;
    result_ = std::async(std::launch::async,
                         [exercise, options] { return grade_own_answer(exercise, options); });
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
  WatchSession(Route route, GradeOptions options)
      : route_(std::move(route)), options_(std::move(options)) {}

  /// With no id, it starts at the first exercise that is not done.
  void run(const std::string& first_id) {
    const Overview overview = read_overview(route_);
    if (overview.empty()) throw std::runtime_error("this course has no lessons");
    const Exercise& open = overview[first_open(overview).value_or(overview.size() - 1)].exercise;
    start_grading(index_of(first_id.empty() ? open.id : first_id));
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

  // A drill's name leaves no room for the keys on its line.
  [[nodiscard]] std::size_t lines_below_page() const { return exercise().is_drill() ? 4 : 3; }

  // The rows of the screen that a page leaves empty, which are none if it is too long.
  [[nodiscard]] std::size_t rows_left_by(const std::string& page) const {
    const std::size_t rows = screen_size().rows;
    return rows - std::min(rows, support::lines_of(page).size() + lines_below_page());
  }
  [[nodiscard]] bool fits(const std::string& page) const {
    return support::lines_of(page).size() + lines_below_page() <= screen_size().rows;
  }

  [[nodiscard]] std::size_t index_of(const std::string& id) const {
    const auto found = std::ranges::find(exercises_, id, &Exercise::id);
    return found == exercises_.end() ? current_ : found - exercises_.begin();
  }

  // A save may have led to an exercise that is not on the route.
  [[nodiscard]] std::optional<std::size_t> place_on(const Overview& overview) const {
    const auto id_of = [](const ExerciseStanding& entry) { return entry.exercise.id; };
    const auto found = std::ranges::find(overview, exercise().id, id_of);
    if (found == overview.end()) return std::nullopt;
    return found - overview.begin();
  }

  void move_along_route(int steps) {
    const Overview overview = read_overview(route_);
    const auto place = place_on(overview);
    const std::size_t next = place ? (*place + overview.size() + steps) % overview.size()
                                   : first_open(overview).value_or(0);
    start_grading(index_of(overview.at(next).exercise.id));
  }

  void show_list() const {
    const Overview overview = read_overview(route_);
    show_page(format_overview(overview, place_on(overview), style_));
  }

  void on_key(char key) {
    if (key == 'h') ask_for_hint();
    if (key == 'l') show_list();
    if (key == 'n') move_along_route(1);
    if (key == 'p') move_along_route(-1);
    if (key == 'r' || key == '\n') start_grading(current_);
  }

  void start_grading(std::size_t index) {
    grading_.reset();
    current_ = index;
    failed_.reset();
    hint_wanted_ = false;
    show_page(fmt::format("{}\n{}\nGrading...\n", heading(), format_task(exercise())));
    grading_.emplace(exercise(), options_);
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
    const std::string page = checks_of(result) + tally + '\n' + format_task(exercise());
    if (fits(page)) return page;
    ExerciseResult first = result;
    if (result.build_error.empty()) {
      first.checks.resize(result.first_failure() - result.checks.data() + 1);
    }
    return fmt::format("{}{} `{}` lists them all.\n", checks_of(first), tally,
                       exercise().make_command());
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
                                  .command = "scripts/course " + result.label(),
                                  .why_command = "scripts/course why " + result.id});
  }

  // The next starter is not graded yet, so that the pass stays on the screen.
  std::string passing_page(const ExerciseResult& result) {
    const std::string verdict = checks_of(result) + format_tally(result, style_) + "\n\n";
    const Overview overview = read_overview(route_);
    const auto place = place_on(overview);
    const auto next = place ? next_open(overview, *place + 1) : first_open(overview);
    if (!next) {
      return verdict +
             style_.green(route_.name.empty() ? "Every lesson passes. That is the whole course."
                                              : "Everything on your route passes.") +
             '\n';
    }
    current_ = index_of(overview[*next].exercise.id);
    return fmt::format("{}Next is {}\n{}", verdict, heading(), format_task(exercise()));
  }

  void ask_for_hint() {
    if (failed_) {
      const HintText hint = next_hint(exercise(), first_failing_check(*failed_), style_);
      show_page(can_clear_ ? hint_page(*failed_, hint) : hint.all);
      return;
    }
    if (!grading_) start_grading(current_);
    hint_wanted_ = true;
  }

  void show_page(const std::string& text) const {
    fmt::print("{}{}", can_clear_ ? "\033[H\033[2J" : "\n", text);
    const auto key = [&](const char* letter) { return style_.bold(letter); };
    fmt::print("\nWatching {}.{}{} hint  {} list  {} next  {} previous  {} regrade  {} quit\n",
               exercise().label(), exercise().is_drill() ? "\n" : "  ", key("h"), key("l"),
               key("n"), key("p"), key("r"), key("q"));
  }

  [[nodiscard]] const Exercise& exercise() const { return exercises_[current_]; }
  [[nodiscard]] std::string heading() const { return style_.bold(exercise().heading()); }

  const std::vector<Exercise> exercises_ = all_exercises();
  const Route route_;
  const GradeOptions options_;
  const Style style_;
  const bool can_clear_ = isatty(STDOUT_FILENO) != 0 &&
                          support::environment_variable("TERM").value_or("dumb") != "dumb";
  Keyboard keyboard_;
  SaveDetector saves_{exercises_};
  std::size_t current_ = 0;               // In exercises_
  std::optional<ExerciseResult> failed_;  // The verdict that is on the screen
  bool hint_wanted_ = false;
  std::optional<BackgroundGrade> grading_;
};

class Watch : public Command {
  void declare(Options& options) override {
    options.add("lesson", id_, "Where to start; by default, the first exercise that is not done");
    options.add("--device", device_, device_help);
  }

  ExitCode run() override {
    GradeOptions options{.devices = choose_devices(device_)};
    WatchSession(chosen_route(), std::move(options)).run(id_.empty() ? "" : find_exercise(id_).id);
    return ExitCode::pass;
  }

  std::string id_;
  std::string device_;
};

const Registration<Watch> watch_command("watch", "Grade on every save, and move on after a pass");

}  // namespace
}  // namespace course::cli
