/// @file
/// The drills, which are exercises on a blank page. They have names in place of numbers.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "cli/exercise/exercise.hpp"

namespace course::cli {

inline constexpr std::array<std::string_view, 3> drill_levels{"easy", "medium", "hard"};

/// In the order of the alphabet.
std::vector<std::string> drill_names();
std::vector<Exercise> all_drills();

/// Whether this is a drill's name, with or without "drill-" before it.
bool names_drill(std::string_view name);

/// Throws, with the nearest names, if there is none.
Exercise find_drill(std::string_view name);

/// Whether a drill's answer is correct, if this is the first check that it fails.
bool is_check_of_speed(std::string_view check);

}  // namespace course::cli
