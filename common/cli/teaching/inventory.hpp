/// @file
/// Lists the files that one student handed in, however deep they lie and in whatever archive.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/teaching/archive.hpp"
#include "support/files.hpp"

namespace course::cli {

/// Whether a file manager, an editor or git left this file or folder, and not a person.
bool is_left_by_a_tool(const std::string& name);

struct HandedIn {
  std::filesystem::path shown;  ///< From the top of the submission: "work.zip/02/scale.cu"
  std::filesystem::path path;   ///< Where it can be read, for as long as the inventory lives
};

/// Leaves out the parts of a checkout that are the course's and not the student's.
class Inventory {
 public:
  /// `entries` is one folder, or any number of files and archives.
  explicit Inventory(const std::vector<std::filesystem::path>& entries);

  /// Throws unless the file is text within the limit, or a link to such a file of this inventory.
  [[nodiscard]] std::string read(const HandedIn& file) const;

  std::vector<HandedIn> files;
  std::vector<std::string> unreadable;   ///< A sentence on each place that could not be read
  std::vector<std::string> passed_over;  ///< A sentence on each place that a rule kept us out of

 private:
  void add_folder(const HandedIn& folder);
  void add_file(const HandedIn& file);

  std::size_t entries_seen_ = 0;
  Unpacker unpacker_;
  std::optional<support::ScratchFolder> unpacked_;
};

}  // namespace course::cli
