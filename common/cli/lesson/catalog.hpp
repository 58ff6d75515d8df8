/// @file
/// Lessons and drills together, for the commands that take either.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/exercise/exercise.hpp"

namespace course::cli {

inline constexpr auto exercise_help = "A lesson's number, or a drill's name";

/// The lessons in order, and then the drills.
std::vector<Exercise> all_exercises();

/// A lesson if `id` starts with a digit, and otherwise a drill. Throws if there is none.
Exercise find_exercise(std::string_view id);

/// Each of these once. The word `drills` stands for all drills, `lessons` for all lessons, and so
/// does an empty list.
std::vector<Exercise> find_exercises(const std::vector<std::string>& ids);

}  // namespace course::cli
