/// @file
/// The exercises along a route.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/exercise/exercise.hpp"
#include "cli/lesson/demands.hpp"
#include "cli/lesson/manifest.hpp"

namespace course::cli {

/// An exercise, with what its text demands.
struct Stop {
  Exercise exercise;
  Demands demands;

  /// The last lesson that it needs, or nothing.
  [[nodiscard]] std::string after() const;
};

/// Throws, with the nearest names, if there is none.
Route find_route(std::string_view name);

/// By the lesson that each comes after, and then from easy to hard.
std::vector<Stop> drills_in_order();

/// The route's lessons, other than those with no folder. Each of its drills stands right behind the
/// last lesson that it needs.
std::vector<Stop> stops_on(const Route& route);

/// The time that those of one kind take together.
Minutes time_of(const std::vector<Stop>& stops, std::string_view kind);

}  // namespace course::cli
