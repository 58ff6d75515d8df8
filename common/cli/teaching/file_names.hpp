/// @file
/// What the names of a student's files and folders say about them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/lesson/lesson.hpp"

namespace course::cli {

/// How a file's name differs from the one that the course gave it, nearest first.
enum class Spelling {
  exact,      ///< scale.cu
  respelled,  ///< Scale.cu, scale.cu.txt, scale (1).cu
  reworded,   ///< ada_123_456_scale.cu, scale_final.cu
};

struct KnownFile {
  std::string name;  ///< As the course spells it
  Spelling spelling = Spelling::exact;
  std::string prefix;      ///< What was put before the name: "ada_123_456_"
  std::string suffix;      ///< What was put before the extension: " - Ada"
  bool set_aside = false;  ///< scale.cu.bak, scale_old.cu
};

/// Whether a folder's name says that it holds a backup or the like, and not the work itself.
bool is_set_aside(const std::string& name);

/// The names of every lesson and drill, and of its starter's files and its examples.
class CourseNames {
 public:
  CourseNames();

  /// The file of the course that this name stands for, if any.
  [[nodiscard]] std::optional<KnownFile> recognize(const std::string& file_name) const;

  /// Whether this is a picture, or a program in a lesson's examples/. Neither is ever an answer.
  [[nodiscard]] bool is_example_or_picture(const std::filesystem::path& file) const;

  /// The ids of the lessons whose starter has a file of this name.
  [[nodiscard]] const std::set<std::string>& lessons_with(const std::string& name) const {
    return lessons_with_.at(name);
  }

  /// "02" for a path through "02", "Lesson 2" or "02-bounds". The innermost such folder counts.
  /// Empty for "12_ada" or "10-14 submission", which only start with a number.
  [[nodiscard]] std::string lesson_named_by(const std::filesystem::path& folder) const;

 private:
  std::vector<Lesson> lessons_;
  std::map<std::string, std::set<std::string>> lessons_with_;
  std::set<std::string> examples_;
};

}  // namespace course::cli
