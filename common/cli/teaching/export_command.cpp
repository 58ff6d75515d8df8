// `course export`: a copy of the course for students, or an autograder that is made from one.
#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/exercise/answer.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

// Named one by one, since a checkout may also hold marks, submissions or an instructor's notes.
constexpr std::array exported_paths{
    ".clang-format", ".clang-tidy",     ".clangd",   ".devcontainer",  ".gitattributes",
    ".gitignore",    ".shellcheckrc",   ".vscode",   "CMakeLists.txt", "CMakePresets.json",
    "LICENSE",       "Makefile",        "README.md", "cmake",          "common",
    "docs",          "environment.yml", "scripts",   "CHANGELOG.md"};

using PathFilter = bool (*)(const fs::path&);

void copy_tree(const fs::path& from, const fs::path& to, PathFilter wanted = nullptr) {
  if (!fs::is_directory(from)) {
    if (fs::exists(from)) fs::copy(from, to, fs::copy_options::overwrite_existing);
    return;
  }
  fs::create_directories(to);
  for (const auto& entry : fs::directory_iterator(from)) {
    if (wanted == nullptr || wanted(entry)) copy_tree(entry, to / entry.path().filename(), wanted);
  }
}

// Anything else at the top of lessons/NN could be a copy of someone's answer.
bool is_lesson_text(const fs::path& path) {
  if (path.parent_path().filename() == "examples")
    return path.has_extension() || path.filename() == "Makefile";
  return path.filename() == "examples" || path.extension() == ".md" || path.extension() == ".svg";
}

bool gives_no_answer_away(const fs::path& path) {
  return path.filename() != "answers.toml" && path.filename() != "answers" &&
         path.filename() != "mutants.toml";
}

void write_student_copy(const fs::path& to) {
  const fs::path root = course_root();
  fs::create_directories(to / "tests");
  for (const char* path : exported_paths) copy_tree(root / path, to / path);
  for (const char* checks : {"tests/lessons", "tests/drills"}) {
    copy_tree(root / checks, to / checks, gives_no_answer_away);
  }
  for (const auto& exercise : all_exercises()) {
    copy_tree(exercise.learner_folder, to / "lessons" / exercise.name, is_lesson_text);
    copy_tree(exercise.starter_folder, to / "lessons" / exercise.name);
  }
}

class Export : public Command {
  void declare(Options& options) override {
    options.add("to", destination_, "A new folder; with --gradescope, a new zip file").required =
        true;
    options.add("--classroom", classroom_, "Add a GitHub workflow that grades every push");
    options.add("--gradescope", gradescope_, "Write an autograder to upload to Gradescope");
    options.add("--lessons", ids_,
                "The lessons and drills that these two grade; every lesson by default");
    options.add("--seed", seed_, "The seed that these two grade with");
  }

  ExitCode run() override {
    fs::path to = fs::weakly_canonical(fs::absolute(destination_));
    if (!to.has_filename()) to = to.parent_path();
    check_request(to);
    // Written beside its place and renamed, so that half a copy is never taken for the whole.
    const support::ScratchFolder scratch(to.parent_path());
    const fs::path copy = scratch.path() / "course";
    write_student_copy(copy);
    if (classroom_) add_template("classroom.yml", copy / ".github/workflows/classroom.yml");
    fs::rename(gradescope_ ? zip_autograder(scratch.path()) : copy, to);
    fmt::print("Wrote {}, without solutions or test answers.\n", shown_path(to));
    return ExitCode::pass;
  }

  void check_request(const fs::path& to) const {
    if (classroom_ && gradescope_) throw std::runtime_error("choose --classroom or --gradescope");
    if (!classroom_ && !gradescope_ && (!ids_.empty() || seed_ != default_seed)) {
      throw std::runtime_error("--lessons and --seed go with --classroom or --gradescope");
    }
    if (fs::exists(to) && (gradescope_ || !fs::is_directory(to) || !fs::is_empty(to))) {
      throw std::runtime_error(destination_ + " exists already, and export overwrites nothing");
    }
    const fs::path inside = to.lexically_relative(fs::canonical(course_root()));
    const std::string top = inside.empty() ? "" : inside.begin()->string();
    if (top == "tests" || top == "lessons" || std::ranges::count(exported_paths, top) > 0) {
      throw std::runtime_error(destination_ + " is inside the files that would be copied");
    }
  }

  void add_template(const std::string& name, const fs::path& to) const {
    std::vector<std::string> ids;
    std::vector<std::string> packages;
    for (const auto& exercise : find_exercises(ids_)) {
      ids.push_back(exercise.id);
      for (const Need& need : exercise.needs) {
        if (!need.package.empty()) packages.emplace_back(need.package);
      }
    }
    const fs::path from = course_root() / "scripts/teaching" / name;
    std::string text = support::read_file(from);
    text = support::replace_all(text, "@LESSONS@", support::join(ids, " "));
    text = support::replace_all(text, "@PACKAGES@", support::join(packages, ","));
    support::write_file(to, support::replace_all(text, "@SEED@", std::to_string(seed_)));
    fs::permissions(to, fs::status(from).permissions());
  }

  [[nodiscard]] fs::path zip_autograder(const fs::path& folder) const {
    for (const char* name : {"setup.sh", "run_autograder"}) add_template(name, folder / name);
    // Unpacked in another time zone, new files could lie in the future, and no build would end.
    const auto outcome = support::run(
        {.argv = {toolchain::cmake_program(), "-E", "tar", "cf", "autograder.zip", "--format=zip",
                  "--mtime=2020-01-01 UTC", "setup.sh", "run_autograder", "course"},
         .folder = folder,
         .streams = support::Streams::merge});
    if (!outcome.ok()) throw std::runtime_error("cannot write the zip file:\n" + outcome.out);
    return folder / "autograder.zip";
  }

  std::string destination_;
  std::vector<std::string> ids_;
  std::uint64_t seed_ = default_seed;
  bool classroom_ = false;
  bool gradescope_ = false;
};

const Registration<Export> export_command("export", "Write a copy of the course for students");

}  // namespace
}  // namespace course::cli
