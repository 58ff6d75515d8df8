/// @file
/// Reading, safe writing, locks and scratch folders. Failures throw, naming the path and cause.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace course::support {

/// The bytes of a regular file no larger than `limit`.
std::string read_file(const std::filesystem::path& path, std::size_t limit = 1U << 30);

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
/// Makes its folder if need be. `durable` also waits for the disk: use it for a learner's work.
void write_file(const std::filesystem::path& path, std::string_view bytes, bool durable = true);

/// Writes build inputs (name and text) into a folder, without waiting for the disk.
void write_files(const std::filesystem::path& folder,
                 const std::map<std::string, std::string>& files);

/// True for a pipe, /dev/stdout and the like, which write_file adds to and does not replace.
bool is_stream(const std::filesystem::path& path);

/// One line of a source file with its number, as messages quote it. Empty if it cannot be read.
std::string source_excerpt(const std::filesystem::path& path, int line);

/// Text that changes whenever the file does: its path, size and time.
std::string file_stamp(const std::filesystem::path& path);

/// Excludes other threads and processes, as flock(1) does. Ends with its holder, however it dies.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

/// A new folder that is removed with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace course::support
