/// @file
/// The lessons, which are the exercises that have a place in the course's order.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/exercise/exercise.hpp"

namespace course::cli {

/// An exercise whose id is a number.
using Lesson = Exercise;

/// The lessons that tests/lessons/order.toml lists, in its order, and then the others by number.
std::vector<Lesson> all_lessons();

/// Finds "02", "2" or "02-bounds". Throws, with the lessons that there are, if there is none.
Lesson find_lesson(std::string_view id);

}  // namespace course::cli
