/// @file
/// What an exercise's text says that it needs, and how long it takes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/exercise/exercise.hpp"

namespace course::cli {

struct Minutes {
  int least = 0;
  int most = 0;

  Minutes& operator+=(const Minutes& more) {
    least += more.least;
    most += more.most;
    return *this;
  }
  /// "20 minutes", "12 to 15 hours"
  [[nodiscard]] std::string text() const;
};

struct Demands {
  std::vector<std::string>
      lessons;   ///< The ids that the paragraph `**You need:**` links to, sorted
  Minutes time;  ///< The sum of those in the paragraph `**Time:**`
};

/// A paragraph that is missing demands nothing.
Demands parse_demands(std::string_view markdown);
Demands demands_of(const Exercise& exercise);

}  // namespace course::cli
