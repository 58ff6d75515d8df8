/// @file
/// tests/lessons/order.toml: the order of the lessons, and the routes through them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace course::cli {

struct Route {
  std::string name;
  std::string title;
  /// Their numbers, in order. Without a list, it has every lesson.
  std::optional<std::vector<std::string>> lessons;
  /// Those of its drills. Without a list, it has every drill that its lessons prepare for.
  std::optional<std::vector<std::string>> topics;
};

struct Manifest {
  std::vector<std::string> lessons;  ///< The names of their folders
  std::vector<Route> routes;
};

Manifest read_manifest();

}  // namespace course::cli
