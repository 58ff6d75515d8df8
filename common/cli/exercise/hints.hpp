/// @file
/// An exercise's hints.md: for each check, hints that go from a nudge to nearly the answer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/exercise/exercise.hpp"

namespace course::cli {

struct HintTopic {
  std::string title;
  std::vector<std::string> checks;  ///< Empty for the topic that serves all other checks
  std::vector<std::string> hints;   ///< Markdown
};

std::vector<HintTopic> parse_hints(std::string_view markdown);
std::vector<HintTopic> read_hints(const Exercise& exercise);

/// The topic that names this check, or else the general one, or else null.
const HintTopic* hints_for(const std::vector<HintTopic>& topics, std::string_view check);

}  // namespace course::cli
