/// @file
/// One student's results, with the files that they rest on.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/exercise/result.hpp"

namespace course::cli {

/// Where one editable file of a graded answer came from.
struct FileOrigin {
  std::string name;
  std::string path;     ///< In the submission. Empty if the starter's file took its place
  bool edited = false;  ///< It is neither empty nor the same as the starter's
};

struct Marks {
  std::string name;
  std::vector<ExerciseResult> lessons;
  std::map<std::string, std::vector<FileOrigin>> origins;  ///< By the lesson's id
  std::vector<std::string> warnings;  ///< Why a person should look at this submission

  [[nodiscard]] int score() const;
  [[nodiscard]] int max_score() const;
  /// The graded files that were not handed in: "02/architectures.txt".
  [[nodiscard]] std::vector<std::string> from_starter() const;
};

/// The student's warnings and the files that came from the starter, a line each.
std::string remarks(const Marks& student);

}  // namespace course::cli
