/// @file
/// Small automatic changes of an exercise's solution. A good set of checks fails every one of them
/// that changes what the exercise asks for.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace course::cli {

/// Replaces `length` characters from `offset` in a file.
struct Change {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string replacement;
  std::string summary;  ///< Shown in place of a replacement that is too long to read
};

/// Operators, constants, conditions, dropped statements and PTX modifiers, and the shapes of
/// launches. An operator must have a space on each side, which tells a comparison from a template
/// and a product from a pointer.
std::vector<Change> changes_of_cpp(const std::string& text);

/// Whether this place is in the body of a kernel, or of a function that only kernels can call.
bool is_in_device_function(const std::string& text, std::size_t offset);

/// Dropped lines, flags and items of a list, and changed numbers: for scripts and answer sheets.
std::vector<Change> changes_of_text(const std::string& text);

struct Mutant {
  std::string file;
  int line = 0;
  /// "scale.cu: if (i [< -> <=] n) {". It has no line number, so that it outlasts edits elsewhere.
  std::string name;
  std::string text;  ///< Of the whole file
  bool keeps_host_code = false;
};

/// The mutants of the lines that a learner writes, which are those that the starter does not have,
/// and of every launch.
std::vector<Mutant> mutants_of(const std::string& file, const std::string& solution,
                               const std::string& starter);

}  // namespace course::cli
