/// @file
/// Gives out an exercise's hints one at a time.
#pragma once

#include <string>

#include "cli/exercise/exercise.hpp"
#include "cli/terminal.hpp"

namespace course::cli {

struct HintText {
  std::string all;     ///< With the hints that were shown before
  std::string newest;  ///< Without them, for a short screen
};

/// One more hint for `check`, which is then recorded as shown. An empty `check` means that the
/// exercise passes.
HintText next_hint(const Exercise& exercise, const std::string& check, const Style& style);

}  // namespace course::cli
