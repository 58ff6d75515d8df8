#include "support/cache.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdint>

#include "support/files.hpp"

namespace course::support {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t digest_length = 16;
constexpr auto kept_unused = std::chrono::days(14);

// Holds the whole key, and is written last, so it also says that the entry is complete.
fs::path key_file(const fs::path& entry) { return entry / ".key"; }

fs::path lock_file(const fs::path& entry) { return entry.string() + ".lock"; }

// The time of an entry's lock file is when it was last used.
void remove_unused_entries(const fs::path& cache) {
  const auto cutoff = fs::file_time_type::clock::now() - kept_unused;
  std::error_code error;
  for (const auto& file : fs::directory_iterator(cache, error)) {
    if (file.path().extension() != ".lock") continue;
    if (file.last_write_time(error) > cutoff || error) continue;
    const fs::path entry = cache / file.path().stem();
    fs::remove(key_file(entry), error);
    fs::remove_all(entry, error);
    fs::remove(file, error);
  }
}

}  // namespace

std::string digest(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a, which is the same with every compiler
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return fmt::format("{:016x}", hash);
}

fs::path cache_entry(const fs::path& cache, const std::string& key,
                     const std::function<bool(const fs::path&)>& fill) {
  fs::path entry = cache / digest(key);
  const FileLock lock(lock_file(entry));
  std::error_code ignored;
  fs::last_write_time(lock_file(entry), fs::file_time_type::clock::now(), ignored);
  if (fs::exists(key_file(entry)) && read_file(key_file(entry)) == key) return entry;

  // One new entry in sixteen pays for the tidying.
  if (entry.filename().string().starts_with('0')) remove_unused_entries(cache);
  fs::remove_all(entry);
  fs::create_directories(entry);
  if (fill(entry)) write_file(key_file(entry), key, false);
  return entry;
}

std::string replace_entry_paths(std::string text, const fs::path& cache,
                                std::string_view replacement) {
  const std::string prefix = cache.string() + "/";
  for (auto at = text.find(prefix); at != std::string::npos;
       at = text.find(prefix, at + replacement.size())) {
    text.replace(at, prefix.size() + digest_length + 1, replacement);
  }
  return text;
}

}  // namespace course::support
