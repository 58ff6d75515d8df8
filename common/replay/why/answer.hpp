/// @file
/// Puts the history of one element into words.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "replay/why/history.hpp"

namespace course::replay {

struct Answer {
  std::string text;
  /// The blocks that another run should follow to say more, the most telling first.
  std::vector<std::uint64_t> missing_blocks;
};

/// `index` counts the numbers of `array`. The lines in `unfolded` have all their evaluations shown.
Answer answer_for(const History& history, const Array& array, std::int64_t index,
                  const std::set<int>& unfolded);

}  // namespace course::replay
