#include "cli/exercise/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "cli/places.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t answer_file_limit = 1U << 20;

std::string read_editable(const Exercise& exercise, const fs::path& folder,
                          const std::string& name) {
  const fs::path path = folder / name;
  if (!fs::exists(path)) {
    throw std::runtime_error(
        fmt::format("{} is missing.{}", shown_path(path),
                    folder == exercise.learner_folder
                        ? fmt::format(" `make reset-{}` brings back the starter.", exercise.id)
                        : ""));
  }
  if (fs::is_symlink(path) &&
      fs::canonical(path).parent_path() == fs::weakly_canonical(exercise.solution_folder)) {
    throw std::runtime_error(name + " is a link to the solution, which is not an answer.");
  }
  return read_answer_file(path);
}

// A starter's C++ files, each replaced by the file of that name in `folder` if there is one.
Files code_over(const fs::path& starter, const fs::path& folder) {
  Files files = read_exercise_files(starter);
  std::erase_if(files, [](const auto& file) { return file.first.ends_with(".txt"); });
  for (auto& [name, text] : files) {
    if (fs::is_regular_file(folder / name)) text = read_answer_file(folder / name);
  }
  return files;
}

// Adds another lesson's code from the first place where it is more than the starter, and a line of
// borrowed.txt that says which place that was.
void borrow(Answer& answer, const Exercise& exercise, const fs::path& folder,
            const std::string& lesson) {
  const fs::path starter = exercise.checks_folder.parent_path() / lesson / "starter";
  const Files untouched = code_over(starter, starter);
  Files files = untouched;
  std::string origin = lesson + " is still the untouched starter.";
  for (const fs::path& beside : {folder, exercise.solution_folder, exercise.learner_folder}) {
    const fs::path place = (fs::absolute(beside) / ".." / lesson).lexically_normal();
    files = code_over(starter, place);
    if (files == untouched) continue;
    origin = "It uses the kernels in " + shown_path(place) + ".";
    break;
  }
  files["borrowed.txt"] = answer.files["borrowed.txt"] + origin + '\n';
  for (auto& [name, text] : files) {
    answer.files[name] = std::move(text);
    answer.borrowed.insert(name);
  }
}

}  // namespace

std::string Answer::fingerprint() const {
  std::string all = problem;
  for (const auto& [name, text] : files) {
    if (!borrowed.contains(name)) all += fmt::format("{} {}\n{}", name, text.size(), text);
  }
  return support::digest(all);
}

std::string read_answer_file(const fs::path& path) {
  std::string text = support::normalize_text(support::read_file(path, answer_file_limit));
  if (const auto nul = std::ranges::find(text, '\0'); nul != text.end()) {
    throw std::runtime_error(
        fmt::format("{} is not plain text: line {} has a NUL byte. It may be in UTF-32, or in "
                    "UTF-16 with no byte order mark. Save it as UTF-8.",
                    path.filename().string(), std::count(text.begin(), nul, '\n') + 1));
  }
  return text;
}

Files read_exercise_files(const fs::path& folder) {
  Files files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto extension = entry.path().extension();
    if (!entry.is_regular_file() || extension == ".md" || extension == ".svg") continue;
    const std::string text = support::normalize_text(support::read_file(entry));
    if (text.find('\0') == std::string::npos) files[entry.path().filename()] = text;
  }
  return files;
}

Answer read_answer(const Exercise& exercise, const fs::path& folder) {
  if (!fs::is_directory(exercise.starter_folder)) {
    throw std::runtime_error(
        fmt::format("{} is missing. `scripts/course verify {} --save-starter` makes it",
                    shown_path(exercise.starter_folder), exercise.id));
  }
  Answer answer{.files = read_exercise_files(exercise.starter_folder),
                .shown_folder = (fs::path(shown_path(folder)) / "").string()};
  answer.files.insert(exercise.default_files.begin(), exercise.default_files.end());
  for (const auto& source : exercise.sources) {
    if (answer.files.contains(source)) continue;
    answer.files[source] = support::read_file(exercise.checks_folder / source);
  }
  try {
    for (const auto& name : exercise.editable) {
      answer.files[name] = read_editable(exercise, folder, name);
    }
    for (const auto& lesson : exercise.borrows) borrow(answer, exercise, folder, lesson);
  } catch (const std::runtime_error& error) {
    answer.problem = error.what();
  }
  return answer;
}

}  // namespace course::cli
