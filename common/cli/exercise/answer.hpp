/// @file
/// An answer to an exercise: the starter, with its editable files taken from somewhere else.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "cli/exercise/exercise.hpp"

namespace course::cli {

/// Names and normalized text.
using Files = std::map<std::string, std::string>;

struct Answer {
  Files files;
  std::string shown_folder;        ///< What messages put before a file's name: "lessons/02-bounds/"
  std::string problem;             ///< Why it cannot be graded: a file is missing, say
  std::set<std::string> borrowed;  ///< The names in `files` that come from other lessons

  /// Changes whenever an editable file does in a way that could change the verdict.
  [[nodiscard]] std::string fingerprint() const;
};

/// One file of an answer, however it was saved. Throws if it is too large, or no text.
std::string read_answer_file(const std::filesystem::path& path);

/// Takes only the exercise's editable files from `folder`.
Answer read_answer(const Exercise& exercise, const std::filesystem::path& folder);

/// The files at the top of a folder that are not an exercise's text, pictures or build products.
Files read_exercise_files(const std::filesystem::path& folder);

}  // namespace course::cli
