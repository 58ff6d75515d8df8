/// @file
/// Something that can be graded: its folders, its checks, and how an answer to it is compiled.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cli/device.hpp"
#include "cli/exercise/needs.hpp"

namespace course::cli {

/// What an exercise is called and where its parts are. Grading derives no path from a name.
struct ExerciseLayout {
  std::string kind;  ///< What messages call it: "lesson" or "drill"
  std::string id;    ///< "02", "box-blur"
  std::string name;  ///< Its folder inside lessons/: "02-bounds", "drills/box-blur"

  std::filesystem::path learner_folder;  ///< Has the text, the hints and the learner's answer
  std::filesystem::path starter_folder;  ///< The files as they were before the learner's edits
  std::filesystem::path solution_folder;
  std::filesystem::path checks_folder;  ///< Also has the known answers and the equivalent mutants

  /// The CMake target that builds the checks with no answer, as a program in build/checks.
  std::string checks_target;
  /// The file in build/checks that lists that target's objects, one on each line.
  std::string checks_objects;
};

/// The members here come from a settings file. See "lesson.toml" in docs/writing-a-lesson.md.
struct Exercise : ExerciseLayout {
  std::string title;
  std::vector<std::string> editable;
  std::vector<std::string> sources;
  std::string architectures;
  std::string flags_file;
  std::vector<std::string> nvcc_flags;
  bool rdc = false;
  std::vector<Need> needs;
  std::vector<std::string> borrows;  ///< The folder names of the lessons whose answers it runs
  std::string device;
  bool only_on_device = false;  ///< A real GPU must have the compute capability of `device`.
  std::vector<std::string> steps;
  double time_limit = 10;
  std::string topic;  ///< Of a drill
  std::string level;  ///< Of a drill: how hard it is

  /// The names and text of files that every answer has, unless the starter has its own.
  std::map<std::string, std::string> default_files;

  /// Why its kernels cannot run on a real GPU. Empty if they can.
  [[nodiscard]] std::string why_not_on(const RealGpu& gpu) const;

  /// "lesson 02"
  [[nodiscard]] std::string label() const;
  /// "Lesson 02: Bounds checks"
  [[nodiscard]] std::string heading() const;
  /// "make lesson-02"
  [[nodiscard]] std::string make_command() const;
  [[nodiscard]] bool is_drill() const { return kind == "drill"; }
};

/// `exercise` brings its layout, and any defaults for `editable`, `architectures` and `steps`.
/// Throws, with the file and line, if the settings are not valid.
Exercise with_settings(Exercise exercise, const std::filesystem::path& settings_file);

}  // namespace course::cli
