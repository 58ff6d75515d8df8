#include "cli/teaching/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/exercise/answer.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/places.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t most_entries = 100'000;

constexpr std::array<std::string_view, 15> names_from_tools{"__MACOSX",
                                                            ".DS_Store",
                                                            ".Spotlight-V100",
                                                            ".TemporaryItems",
                                                            ".fseventsd",
                                                            "Thumbs.db",
                                                            "desktop.ini",
                                                            ".git",
                                                            ".github",
                                                            ".gitignore",
                                                            ".svn",
                                                            ".idea",
                                                            ".vscode",
                                                            ".ipynb_checkpoints",
                                                            ".course"};

// What lies beside lessons/ in a checkout. Lesson 08 has a Makefile and a Dockerfile of its own.
constexpr std::array<std::string_view, 10> parts_of_the_course{
    "solutions", "tests", "build",         "common",   "docs",
    "scripts",   "cmake", ".devcontainer", "Makefile", "CMakeLists.txt"};

bool is_lesson_name(const std::string& name) {
  return name == "drills" || std::ranges::count(all_lessons(), name, &Lesson::name) > 0;
}

}  // namespace

bool is_left_by_a_tool(const std::string& name) {
  return name.starts_with("._") || name.starts_with(".Trash") ||
         std::ranges::count(names_from_tools, name) > 0;
}

Inventory::Inventory(const std::vector<fs::path>& entries) {
  for (const auto& entry : entries) {
    std::error_code error;
    const auto status = fs::status(entry, error);
    if (error) {
      unreadable.push_back(
          fmt::format("{} cannot be read: {}.", entry.filename().string(), error.message()));
    } else if (fs::is_directory(status)) {
      add_folder({{}, fs::canonical(entry)});
    } else {
      add_file({entry.filename(), fs::canonical(entry)});
    }
  }
  if (entries_seen_ > most_entries) {
    unreadable.push_back(fmt::format("Only the first {} files were looked at.", most_entries));
  }
}

void Inventory::add_folder(const HandedIn& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder.path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (++entries_seen_ > most_entries) break;
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);

  const bool is_checkout = std::ranges::count(names, "lessons") > 0;
  for (const auto& name : names) {
    const bool holds_starters =
        (name == "lessons" || name == "drills") && folder.shown.filename() == "tests";
    if (is_left_by_a_tool(name) || holds_starters ||
        (is_checkout && std::ranges::count(parts_of_the_course, name) > 0)) {
      continue;
    }
    const HandedIn entry{folder.shown / name, folder.path / name};
    std::error_code entry_error;
    const auto status = fs::symlink_status(entry.path, entry_error);
    if (entry_error) {
      error = entry_error;
    } else if (folder.shown.filename() == "solutions" && is_lesson_name(name)) {
      passed_over.push_back(entry.shown.string() +
                            " was not read, since the course's own solution goes by that name.");
    } else if (fs::is_directory(status)) {
      add_folder(entry);
    } else if (fs::is_symlink(status) &&
               (fs::is_directory(entry.path, entry_error) || archive_stem(name))) {
      passed_over.push_back(entry.shown.string() + " is a link, and was not followed.");
    } else {
      add_file(entry);
    }
  }
  if (error) {
    unreadable.push_back(fmt::format(
        "The folder {} cannot be read: {}.",
        (folder.shown.empty() ? folder.path.filename() : folder.shown).string(), error.message()));
  }
}

void Inventory::add_file(const HandedIn& file) {
  if (!archive_stem(file.shown.filename()) || !fs::is_regular_file(file.path)) {
    files.push_back(file);
    return;
  }
  if (!unpacked_) unpacked_.emplace(build_folder() / "scratch");
  const fs::path folder = fs::canonical(unpacked_->path()) / std::to_string(++entries_seen_);
  try {
    unpacker_.unpack(file.path, folder);
    add_folder({file.shown, folder});
  } catch (const ArchiveError& error) {
    unreadable.push_back(
        fmt::format("{} was not unpacked, since it {}.", file.shown.string(), error.what()));
  }
}

std::string Inventory::read(const HandedIn& file) const {
  if (fs::is_symlink(file.path)) {
    std::error_code ignored;
    if (std::ranges::count(files, fs::canonical(file.path, ignored), &HandedIn::path) == 0) {
      throw std::runtime_error(file.shown.string() + " is a link. Hand in the file itself.");
    }
  }
  try {
    return read_answer_file(file.path);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        support::replace_all(error.what(), file.path.string(), file.shown.string()));
  }
}

}  // namespace course::cli
