// `course reset`: brings back an exercise's starter, and keeps what it replaces.
#include <fmt/format.h>

#include <array>
#include <ctime>
#include <system_error>

#include "cli/command.hpp"
#include "cli/exercise/answer.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/places.hpp"
#include "cli/study/progress.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

fs::path new_backup_folder(const Exercise& exercise) {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), "%Y%m%d-%H%M%S", std::localtime(&now));
  const fs::path parent = state_folder() / "backups" / exercise.name;
  try {
    fs::create_directories(parent);
    fs::path folder = parent / time.data();
    for (int number = 2; !fs::create_directory(folder); ++number) {
      folder = parent / fmt::format("{}-{}", time.data(), number);
    }
    return folder;
  } catch (const fs::filesystem_error& error) {
    throw std::system_error(
        error.code(), "nothing was reset, since no backup can be made in " + shown_path(parent));
  }
}

// The text is written under `drafts` and then moved, so a kill leaves no draft beside `file`.
void put_in_place(const fs::path& file, const std::string& text, const fs::path& drafts) {
  const fs::path draft = drafts / file.filename();
  support::write_file(draft, text);
  if (fs::exists(file)) fs::permissions(draft, fs::status(file).permissions());
  std::error_code error;
  fs::rename(draft, fs::weakly_canonical(file), error);
  // Its folder is gone, or is on another file system.
  if (error) support::write_file(file, text);
}

class Reset : public Command {
  void declare(Options& options) override {
    options.add("lesson", id_, exercise_help).required = true;
  }

  ExitCode run() override {
    const Exercise exercise = find_exercise(id_);
    const fs::path folder = exercise.learner_folder;
    Files starter = read_exercise_files(exercise.starter_folder);
    Files mine;
    for (const auto& [name, text] : starter) {
      if (fs::exists(folder / name)) mine[name] = support::read_file(folder / name);
    }
    std::erase_if(mine, [&](const auto& file) {
      return file.second == starter.at(file.first) && starter.erase(file.first) > 0;
    });

    // Every backup is on the disk before the first file is replaced.
    const fs::path backup = mine.empty() ? fs::path() : new_backup_folder(exercise);
    const support::ScratchFolder drafts(state_folder() / "drafts");
    for (const auto& [name, text] : mine) put_in_place(backup / name, text, drafts.path());
    for (const auto& [name, text] : starter) {
      put_in_place(folder / name, text, drafts.path());
      fmt::print("Restored {}\n", shown_path(folder / name));
    }
    if (starter.empty()) {
      fmt::print("{} is already as it started.\n", support::capitalized(exercise.label()));
    }
    if (!mine.empty()) fmt::print("Your answer is kept in {}\n", shown_path(backup));
    try_to_record("The reset", [&](Progress& progress) { progress.erase(exercise.id); });
    return ExitCode::pass;
  }

  std::string id_;
};

const Registration<Reset> reset_command("reset",
                                        "Restore a starter, and keep a backup of your answer");

}  // namespace
}  // namespace course::cli
