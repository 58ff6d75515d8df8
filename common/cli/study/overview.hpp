/// @file
/// Where the learner stands in the whole course, and what to do next.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/lesson/lesson.hpp"
#include "cli/study/progress.hpp"
#include "cli/terminal.hpp"

namespace course::cli {

struct LessonStanding {
  Lesson lesson;
  LessonRecord record;
  Standing standing = Standing::untouched;
};

/// Every lesson, in order.
using Overview = std::vector<LessonStanding>;

Overview read_overview();

/// The first lesson from `start` on that has not passed, going round to the beginning.
std::optional<std::size_t> next_open_lesson(const Overview& overview, std::size_t start = 0);

/// A line for each lesson, with an arrow at `current`, and how many pass.
std::string format_overview(const Overview& overview, std::optional<std::size_t> current,
                            const Style& style);

/// What to read and what to edit. The list of architectures counts only if it has a TODO.
std::string format_task(const Lesson& lesson);

}  // namespace course::cli
