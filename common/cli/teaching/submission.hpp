/// @file
/// Finds a student's answer among the files that they handed in, and says what was not plain.
#pragma once

#include <string>
#include <vector>

#include "cli/exercise/answer.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/teaching/file_names.hpp"
#include "cli/teaching/inventory.hpp"
#include "cli/teaching/marks.hpp"

namespace course::cli {

/// One student's answer to one lesson.
struct FoundAnswer {
  Answer answer;
  std::vector<FileOrigin> origins;
  std::vector<std::string> guesses;  ///< Choices that could have gone another way, for any mark
  std::vector<std::string> clues;    ///< What could explain a low mark, and matters for no other

  /// Why a person should look at the `result` that this answer got. Empty if the mark is plain.
  [[nodiscard]] std::vector<std::string> warnings(const Lesson& lesson,
                                                  const ExerciseResult& result) const;
};

/// One answer for each lesson. An editable file that was not handed in is the starter's. With none
/// at all, the answer's `problem` says so. docs/teaching.md gives the rules.
std::vector<FoundAnswer> find_answers(const std::vector<Lesson>& lessons,
                                      const Inventory& inventory, const CourseNames& names);

}  // namespace course::cli
