#include "cli/study/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/lesson/drill.hpp"
#include "cli/lesson/route.hpp"
#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

bool has_gap(const std::filesystem::path& starter) {
  return support::contains(support::read_file(starter), "TODO");
}

// "3 of 18 lessons and 1 of 20 drills"
std::string count_done(const Overview& overview) {
  std::vector<std::string> parts;
  for (const std::string_view kind : {"lesson", "drill"}) {
    std::size_t all = 0;
    std::size_t done = 0;
    for (const ExerciseStanding& entry : overview) {
      if (entry.exercise.kind != kind) continue;
      ++all;
      done += entry.standing == Standing::passed ? 1 : 0;
    }
    if (all > 0 || parts.empty()) parts.push_back(fmt::format("{} of {} {}s", done, all, kind));
  }
  return support::listed(parts);
}

}  // namespace

bool ExerciseStanding::is_only_correct() const {
  return exercise.is_drill() && standing == Standing::failing &&
         is_check_of_speed(record.failing_check);
}

ExerciseStanding standing_in(Progress& progress, const Exercise& exercise) {
  const ExerciseRecord& record = progress[exercise.id];
  return {exercise, record, standing_of(exercise, record)};
}

std::string standing_label(const ExerciseStanding& entry, const Style& style) {
  if (entry.is_only_correct()) return "correct, not yet fast";
  switch (entry.standing) {
    case Standing::passed:
      return style.green("done");
    case Standing::stale:
      return style.yellow("changed since it passed");
    case Standing::edited:
      return "edited, not graded";
    case Standing::failing:
      return fmt::format("{} of {} checks", entry.record.score, entry.record.max_score);
    case Standing::untouched:
      break;
  }
  return {};
}

Overview read_overview(const Route& route) {
  Progress progress = read_progress();
  Overview overview;
  for (const Stop& stop : stops_on(route)) overview.push_back(standing_in(progress, stop.exercise));
  return overview;
}

std::optional<std::size_t> next_open(const Overview& overview, std::size_t start) {
  for (std::size_t step = 0; step < overview.size(); ++step) {
    const std::size_t index = (start + step) % overview.size();
    if (overview[index].standing != Standing::passed) return index;
  }
  return std::nullopt;
}

std::optional<std::size_t> first_open(const Overview& overview) {
  std::size_t start = 0;
  for (std::size_t index = 0; index < overview.size(); ++index) {
    const auto& [exercise, record, standing] = overview[index];
    if (exercise.is_drill()) continue;
    if (standing != Standing::untouched) start = index;
    if (standing != Standing::passed) break;
  }
  return next_open(overview, start);
}

std::string format_overview(const Overview& overview, std::optional<std::size_t> current,
                            const Style& style) {
  std::string text;
  for (std::size_t index = 0; index < overview.size(); ++index) {
    const Exercise& exercise = overview[index].exercise;
    const std::string label = standing_label(overview[index], style);
    const std::string row = fmt::format(
        "{:<2}  {:<{}.46}", exercise.is_drill() ? "" : exercise.id,
        exercise.is_drill() ? "  " + exercise.label() : exercise.title, label.empty() ? 1 : 48);
    text += (index == current ? style.bold("> " + row) : "  " + row) + label + '\n';
  }
  return text + fmt::format("\n{} done.\n", count_done(overview));
}

std::string format_task(const Exercise& exercise) {
  std::string text =
      fmt::format("  read   {}\n", shown_path(exercise.learner_folder / "README.md"));
  const char* verb = "edit";
  for (const auto& name : exercise.editable) {
    if (name == exercise.architectures && !has_gap(exercise.starter_folder / name)) continue;
    text += fmt::format("  {:<7}{}\n", std::exchange(verb, ""),
                        shown_path(exercise.learner_folder / name));
  }
  return text;
}

std::string format_progress(const Route& route, const Style& style) {
  const Overview overview = read_overview(route);
  const auto next = first_open(overview);
  std::string text =
      fmt::format("{}\n\n{}", style.bold(route.name.empty() ? "Kernel to Cubin" : route.title),
                  format_overview(overview, next, style));
  if (route.name.empty()) {
    text += "`make routes` offers other ways through them, and `make drills` more practice.\n";
  }
  if (!next) {
    return text + fmt::format("That is the whole {}. `make shell` runs programs of your own.\n",
                              route.name.empty() ? "course" : "route");
  }
  const Exercise& exercise = overview[*next].exercise;
  return text + fmt::format("Next is {}: {}\n{}  grade  {}, or make watch to grade every save\n",
                            exercise.label(), exercise.title, format_task(exercise),
                            exercise.make_command());
}

}  // namespace course::cli
