#include "cli/study/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

std::string standing_label(const LessonStanding& entry, const Style& style) {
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

bool has_gap(const std::filesystem::path& starter) {
  return support::contains(support::read_file(starter), "TODO");
}

}  // namespace

Overview read_overview() {
  Progress progress = read_progress();
  Overview overview;
  for (const auto& lesson : all_lessons()) {
    const LessonRecord& record = progress[lesson.id];
    overview.push_back({lesson, record, standing_of(lesson, record)});
  }
  return overview;
}

std::optional<std::size_t> next_open_lesson(const Overview& overview, std::size_t start) {
  for (std::size_t step = 0; step < overview.size(); ++step) {
    const std::size_t index = (start + step) % overview.size();
    if (overview[index].standing != Standing::passed) return index;
  }
  return std::nullopt;
}

std::string format_overview(const Overview& overview, std::optional<std::size_t> current,
                            const Style& style) {
  std::string text;
  for (std::size_t index = 0; index < overview.size(); ++index) {
    const Lesson& lesson = overview[index].lesson;
    const std::string label = standing_label(overview[index], style);
    const std::string row =
        fmt::format("{}  {:<{}.46}", lesson.id, lesson.title, label.empty() ? 1 : 48);
    text += (index == current ? style.bold("> " + row) : "  " + row) + label + '\n';
  }
  return text +
         fmt::format("\n{} of {} lessons done.\n",
                     std::ranges::count(overview, Standing::passed, &LessonStanding::standing),
                     overview.size());
}

std::string format_task(const Lesson& lesson) {
  std::string text = fmt::format("  read   {}\n", shown_path(lesson.learner_folder / "README.md"));
  const char* verb = "edit";
  for (const auto& name : lesson.editable) {
    if (name == lesson.architectures && !has_gap(lesson.starter_folder / name)) continue;
    text += fmt::format("  {:<7}{}\n", std::exchange(verb, ""),
                        shown_path(lesson.learner_folder / name));
  }
  return text;
}

}  // namespace course::cli
