/// @file
/// Where the learner stands on a route, and what to do next.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/exercise/exercise.hpp"
#include "cli/lesson/manifest.hpp"
#include "cli/study/progress.hpp"
#include "cli/terminal.hpp"

namespace course::cli {

struct ExerciseStanding {
  Exercise exercise;
  ExerciseRecord record;
  Standing standing = Standing::untouched;

  /// A drill whose answer is correct, but not yet fast.
  [[nodiscard]] bool is_only_correct() const;
};

ExerciseStanding standing_in(Progress& progress, const Exercise& exercise);

/// "done", "2 of 5 checks" and so on. Empty for an exercise that is untouched.
std::string standing_label(const ExerciseStanding& entry, const Style& style);

/// The exercises of a route, in order.
using Overview = std::vector<ExerciseStanding>;

Overview read_overview(const Route& route);

/// The first exercise from `start` on that has not passed, going round to the beginning.
std::optional<std::size_t> next_open(const Overview& overview, std::size_t start);

/// The same from the beginning, but a drill that the learner has gone past waits until the end.
std::optional<std::size_t> first_open(const Overview& overview);

/// A line for each exercise, with an arrow at `current`, and how many pass.
std::string format_overview(const Overview& overview, std::optional<std::size_t> current,
                            const Style& style);

/// What to read and what to edit. The list of architectures counts only if it has a TODO.
std::string format_task(const Exercise& exercise);

/// All that plain `make` prints.
std::string format_progress(const Route& route, const Style& style);

}  // namespace course::cli
