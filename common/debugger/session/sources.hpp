/// @file
/// The program's device code and source files, as far as they are known before it runs.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "debugger/session/target.hpp"
#include "debugger/symbols/where.hpp"

namespace course::debugger {

class Sources {
 public:
  explicit Sources(const Target& target);

  [[nodiscard]] const std::vector<const Module*>& modules() const { return pointers_; }
  [[nodiscard]] std::vector<const Spot*> find(const Where& where) const;
  /// The line at which the first kernel of the program's own source begins.
  [[nodiscard]] model::Location first_kernel() const;
  /// The full path of a file that has device code. Throws Error if none has that name.
  [[nodiscard]] std::string file_named(const std::string& name) const;
  /// The program's own functions, files and global variables.
  [[nodiscard]] std::vector<std::string> names() const;

  /// Text in which the copies that nvcc compiled have the paths of the learner's files.
  [[nodiscard]] std::string with_real_paths(const std::string& text) const;
  /// Empty if the file cannot be read.
  const std::vector<std::string>& lines_of(const std::string& file);

 private:
  const Target& target_;
  std::list<Module> modules_;
  std::vector<const Module*> pointers_;
  std::map<std::string, std::vector<std::string>> lines_;
};

/// A path without its folders.
std::string file_name(const std::string& path);

}  // namespace course::debugger
