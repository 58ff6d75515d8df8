/// @file
/// What the course remembers of a learner's work, in .course/progress.json.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "cli/exercise/exercise.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/exercise/result.hpp"

namespace course::cli {

/// The last whole verdict on the learner's answer to one exercise, and the hints they have seen.
struct ExerciseRecord {
  std::string fingerprint;  ///< Of the answer and the checks that judged it; empty if never graded
  bool passed = false;
  int score = 0;
  int max_score = 0;
  std::string failing_check;               ///< The first that failed, or "build"
  std::map<std::string, int> hints_shown;  ///< By the title of their topic
};

/// By the exercise's id.
using Progress = std::map<std::string, ExerciseRecord>;

/// Holds progress and backups. `make clean` and `make update` leave it alone.
std::filesystem::path state_folder();

/// Needs no right to write. A damaged file is set aside with a message. One from a newer course
/// throws, and stays as it is.
Progress read_progress();

/// Reads, changes and writes in one step, so that two commands at once lose nothing. If it
/// cannot, it says on stderr that `what` is not recorded and returns false: the work matters more.
bool try_to_record(std::string_view what, const std::function<void(Progress&)>& change);

/// Grades what is in lessons/, and records the verdict unless it was cancelled or only in part.
ExerciseResult grade_own_answer(const Exercise& exercise, const GradeOptions& options);

/// The id of the first check that fails, "build" for a compile error, or nothing for a pass.
std::string first_failing_check(const ExerciseResult& result);

enum class Standing {
  untouched,  ///< The answer is the starter
  edited,     ///< It has changed since it failed, or was never graded
  failing,
  stale,  ///< It passed, but the answer or the checks have changed since
  passed,
};

Standing standing_of(const Exercise& exercise, const ExerciseRecord& record);

}  // namespace course::cli
