#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <system_error>

#include "support/descriptor.hpp"
#include "support/excerpt.hpp"
#include "support/text.hpp"

namespace course::support {
namespace fs = std::filesystem;
namespace {

std::system_error file_error(const char* verb, const fs::path& path, int error = errno) {
  return {error, std::generic_category(), fmt::format("cannot {} {}", verb, path.string())};
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) throw file_error("make the folder", folder, error.value());
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw file_error("read", path);
  if (!S_ISREG(status.st_mode)) throw std::runtime_error(path.string() + " is not a regular file");

  std::string bytes;
  std::array<char, 1U << 16> buffer;
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), buffer.data(), buffer.size()))) {
    if (count < 0) throw file_error("read", path);
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
    if (bytes.size() > limit) {
      throw std::runtime_error(
          fmt::format("{} is larger than the limit of {}", path.string(), byte_size(limit)));
    }
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes, bool durable) {
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (is_stream(path) || (exists && !S_ISREG(status.st_mode))) {
    std::fflush(nullptr);
    const Descriptor device(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (device.get() < 0 || !write_all(device.get(), bytes)) throw file_error("write", path);
    return;
  }

  static std::atomic<unsigned> serial{0};
  const fs::path target = exists ? fs::canonical(path) : path;
  make_folder(target.parent_path());
  const std::string draft = fmt::format("{}.{}-{}.tmp", target.string(), getpid(), serial++);
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                             exists ? status.st_mode & 0777U : 0666U));
  if (file.get() < 0 || !write_all(file.get(), bytes) || (durable && fsync(file.get()) != 0) ||
      rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    unlink(draft.c_str());
    throw file_error("write", path, error);
  }
}

void write_files(const fs::path& folder, const std::map<std::string, std::string>& files) {
  for (const auto& [name, text] : files) write_file(folder / name, text, false);
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path.string().starts_with("/dev/std") ||
         path.string().starts_with("/dev/fd/");
}

std::string source_excerpt(const fs::path& path, int line) {
  std::error_code ignored;
  if (line < 1 || !fs::is_regular_file(path, ignored) || access(path.c_str(), R_OK) != 0) return {};
  return text_excerpt(read_file(path), line);
}

std::string text_excerpt(std::string_view source, int line) {
  const auto lines = lines_of(normalize_text(source));
  if (line < 1 || line > std::ssize(lines)) return {};
  const auto& text = lines[static_cast<std::size_t>(line) - 1];
  return fmt::format("{:>5} | {}", line, printable(trim(text).substr(0, 200)));
}

std::string file_stamp(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return path.string() + " missing";
  return fmt::format("{} {} {}.{}", path.string(), status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

FileLock::FileLock(const fs::path& path) {
  make_folder(path.parent_path());
  descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw file_error("lock", path);
  // On a file system without locks, going ahead is more use than refusing to work.
  TEMP_FAILURE_RETRY(flock(descriptor_, LOCK_EX));
}

FileLock::~FileLock() {
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  make_folder(parent);
  std::string pattern = (fs::absolute(parent) / "course-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw file_error("make a folder in", parent);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace course::support
