#include "cli/teaching/archive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "support/machine.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t most_archives = 100;
constexpr std::size_t most_archive_entries = 20'000;
constexpr std::size_t most_unpacked_bytes = 256U << 20;

constexpr std::array<std::string_view, 11> archive_extensions{
    ".zip",    ".tar", ".tar.gz",  ".tgz", ".tar.bz2", ".tbz2",
    ".tar.xz", ".txz", ".tar.zst", ".7z",  ".rar"};

// The lines that `cmake -E tar` prints. `archive` is its path, and any options for reading it.
std::vector<std::string> run_tar(const char* mode, const std::vector<std::string>& archive,
                                 const fs::path& folder) {
  support::Process tar{.argv = {toolchain::cmake_program(), "-E", "tar", mode},
                       .folder = folder,
                       .environment = {{"LC_ALL", "C.UTF-8"}},
                       .time_limit = 20,
                       .output_limit = 16U << 20,
                       .memory_limit = std::size_t{1} << 30,
                       .file_size_limit = most_unpacked_bytes,
                       .patient = true};
  tar.argv.insert(tar.argv.end(), archive.begin(), archive.end());
  support::Outcome outcome;
  support::rule_out_machine_fault("cmake -E tar", {folder}, [&] {
    outcome = support::run(tar);
    return support::Trial{!outcome.ok(), support::suspicion_from_signal(outcome)};
  });
  if (outcome.ok()) return support::lines_of(outcome.out);
  if (outcome.ending != support::Ending::exited) {
    throw ArchiveError("made cmake -E tar fail: it " + support::describe_ending(tar, outcome));
  }
  throw ArchiveError("is damaged, or has a password");
}

// `line` is "-rw-r--r--  0 ada users  812 29 Dec 11:56 " and then `name`. CMake would write through
// a link, and before version 4 also to a path with "..", so only plain entries may pass.
std::size_t size_of_plain_entry(const std::string& line, const std::string& name) {
  const bool is_plain = (line.starts_with('-') || line.starts_with('d')) && line.ends_with(name) &&
                        !support::contains(line, " link to ");
  if (!is_plain) throw ArchiveError("holds a link or a special file");
  const auto parts = support::fields_of(name, "/\\");
  if (name.starts_with('/') || std::ranges::count(parts, "..") > 0) {
    throw ArchiveError("holds a path that leads outside it");
  }
  const auto fields = support::fields_of(line.substr(0, line.size() - name.size()));
  constexpr std::size_t size_and_date = 4;
  if (!name.empty() && fields.size() > size_and_date) {
    const std::string& digits = fields[fields.size() - size_and_date];
    std::size_t size = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), size);
    if (parsed.ec == std::errc{}) return size;
  }
  throw ArchiveError("has names that are not UTF-8");
}

// An archive also sets permissions, which could keep us from reading its files or removing them.
void make_accessible(const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add, ignored);
  }
}

}  // namespace

std::optional<std::string> archive_stem(const std::string& file_name) {
  for (const auto extension : archive_extensions) {
    if (support::lowercase(file_name).ends_with(extension)) {
      return file_name.substr(0, file_name.size() - extension.size());
    }
  }
  return std::nullopt;
}

void Unpacker::unpack(const fs::path& file, const fs::path& folder) {
  if (++archives_ > most_archives) {
    throw ArchiveError(fmt::format("is past the limit of {} archives", most_archives));
  }
  fs::create_directories(folder);
  std::vector<std::string> archive{fs::absolute(file)};
  std::vector<std::string> names;
  try {
    names = run_tar("tf", archive, folder);
  } catch (const ArchiveError&) {
    // Windows zips names in its own code page, and does not say which. CP437 reads every byte, and
    // the names that matter are ASCII.
    archive.emplace_back("--cmake-tar-encoding=CP437");
    names = run_tar("tf", archive, folder);
  }
  const auto lines = run_tar("tvf", archive, folder);
  if (names.empty()) throw ArchiveError("is empty");
  if (entries_ + names.size() > most_archive_entries) {
    throw ArchiveError(fmt::format("is past the limit of {} files", most_archive_entries));
  }
  std::size_t bytes = bytes_;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::size_t size =
        size_of_plain_entry(lines[index], index < names.size() ? names[index] : "");
    if (size > most_unpacked_bytes - bytes) {
      throw ArchiveError("unpacks to more than the limit of " +
                         support::byte_size(most_unpacked_bytes));
    }
    bytes += size;
  }
  entries_ += names.size();
  bytes_ = bytes;
  run_tar("xf", archive, folder);
  make_accessible(folder);
}

}  // namespace course::cli
