/// @file
/// Unpacks a student's zip or tar file with `cmake -E tar`, if it is safe to.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

namespace course::cli {

/// The archive is at fault. The message follows its name: "is damaged".
struct ArchiveError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// "ada" for "ada.zip" or "ada.tar.gz". Nothing if the name is not that of an archive.
std::optional<std::string> archive_stem(const std::string& file_name);

/// Unpacks the archives of one student, which share the limits in docs/teaching.md.
class Unpacker {
 public:
  /// Throws ArchiveError, before anything is written, for an archive that passes the limits or has
  /// an entry that could reach outside `folder`.
  void unpack(const std::filesystem::path& file, const std::filesystem::path& folder);

 private:
  std::size_t archives_ = 0;
  std::size_t entries_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace course::cli
