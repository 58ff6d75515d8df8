/// @file
/// The lessons, which are the exercises that have a place in the course's order.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/exercise/exercise.hpp"

namespace course::cli {

struct Lesson : Exercise {
  std::string name;       ///< That of its three folders: "02-bounds"
  std::size_t place = 0;  ///< Its index in all_lessons()
};

/// The lessons that tests/lessons/order.toml lists, in its order, and then the others by number.
std::vector<Lesson> all_lessons();

/// Finds "02", "2" or "02-bounds". Throws, with the lessons that there are, if there is none.
Lesson find_lesson(std::string_view id);

/// Each of these once, or every lesson if none is named.
std::vector<Lesson> find_lessons(const std::vector<std::string>& ids);

}  // namespace course::cli
