/// @file
/// Notices that an answer was saved.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/exercise/exercise.hpp"

namespace course::cli {

/// Compares what the files hold, so it needs neither notifications nor true file times, and does
/// not mind how an editor saves.
class SaveDetector {
 public:
  /// A file that is missing or empty for fewer polls than this is taken to be half saved.
  static constexpr int patience = 20;

  explicit SaveDetector(const std::vector<Exercise>& exercises);

  /// The index of an exercise whose answer has changed and then held still. Call it many times a
  /// second: it reads the `current` one, and a few of the others in turn.
  std::optional<std::size_t> poll(std::size_t current);

 private:
  struct Watched {
    Exercise exercise;
    std::string reported;
    std::string latest;
    int polls_unchanged = 0;
  };

  static bool has_settled_anew(Watched& watched);

  std::vector<Watched> watched_;
  std::size_t other_ = 0;
};

}  // namespace course::cli
