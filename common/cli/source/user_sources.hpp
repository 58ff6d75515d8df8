/// @file
/// Lets nvcc compile a user's files however an editor saved them, as it does a lesson's answer.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace course::cli {

/// Source files and the headers that they include in quotes. If nvcc could not read one of them,
/// it is given decoded copies, whose #line directives keep the user's own names and lines.
class UserSources {
 public:
  /// The -I among `nvcc_flags` say where headers are. Any copies go in `scratch`.
  UserSources(const std::vector<std::string>& sources, const std::vector<std::string>& nvcc_flags,
              const std::filesystem::path& scratch);

  /// The file to compile for one of the sources: itself, or its copy.
  [[nodiscard]] std::string to_compile(const std::string& source) const;

  /// Adds what nvcc needs to compile the copies, if there are any.
  void prepare(support::Process& nvcc) const;

  /// Names any swallowed lines on stderr, and any stray characters too if nvcc failed.
  void tell_of_strays(const support::Outcome& nvcc) const;

 private:
  struct File {
    std::filesystem::path name;  ///< As the compiler would give it
    std::string text;
    std::filesystem::path copy;
  };

  void read(const std::filesystem::path& name, const std::filesystem::path& scratch);
  [[nodiscard]] std::optional<std::filesystem::path> find_header(const File& includer,
                                                                 std::string_view quoted) const;
  void write_copy(const File& file) const;

  std::vector<std::filesystem::path> include_folders_;
  std::map<std::filesystem::path, File> files_;  ///< By canonical path
  bool needs_copies_ = false;
};

}  // namespace course::cli
