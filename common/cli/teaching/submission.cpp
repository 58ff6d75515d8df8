#include "cli/teaching/submission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

// A handed-in file, and the file of the course that its name stands for.
struct NamedFile {
  const HandedIn* file;
  std::optional<KnownFile> known;
};

// A handed-in file that may be one of a lesson's editable files.
struct Candidate {
  fs::path shown;
  KnownFile known;
  std::string text;
  std::string problem;              // Why it cannot be read
  bool is_work = false;             // Neither empty nor the starter's text
  std::ptrdiff_t backup_depth = 0;  // How many names on its path say "backup", "old" or the like
  bool in_named_folder = false;
  std::set<std::string> lessons;  // Those that it may be meant for. Empty if nothing says

  [[nodiscard]] fs::path folder() const { return shown.parent_path(); }
  [[nodiscard]] bool differs_from(const Candidate& other) const {
    return text != other.text || problem != other.problem;
  }
  // The least is the likeliest to be the student's answer.
  [[nodiscard]] auto rank() const {
    return std::tuple(!is_work, backup_depth, !problem.empty(), !in_named_folder, known.spelling,
                      std::distance(shown.begin(), shown.end()));
  }
};

std::string some_of(std::vector<std::string> paths) {
  constexpr std::size_t most = 5;
  if (paths.size() > most) {
    const std::size_t more = paths.size() - (most - 1);
    paths.resize(most - 1);
    paths.push_back(fmt::format("{} more", more));
  }
  return support::listed(paths);
}

// Work that was saved somewhere else, or never uploaded, leaves one of these behind.
std::vector<std::string> files_without_work(const FoundAnswer& found, const Lesson& lesson,
                                            const ExerciseResult& result) {
  // In most lessons the starter's list of architectures is the right one.
  const bool list_is_wrong = std::ranges::any_of(result.checks, [](const CheckResult& check) {
    return check.id == "architectures" && check.status == Status::failed;
  });
  std::vector<std::string> missing;
  std::vector<std::string> untouched;
  std::vector<std::string> sentences;
  for (const auto& [name, path, edited] : found.origins) {
    if (edited) continue;
    if (!path.empty() && support::trim(found.answer.files.at(name)).empty()) {
      sentences.push_back(path + " is empty.");
    } else if (name != lesson.architectures || list_is_wrong) {
      (path.empty() ? missing : untouched).push_back(name);
    }
  }
  if (!missing.empty()) {
    sentences.push_back("Not handed in, so taken from the starter: " + support::listed(missing) +
                        ".");
  }
  if (!untouched.empty()) {
    sentences.push_back("Still as in the starter: " + support::listed(untouched) + ".");
  }
  return sentences;
}

class AnswerFinder {
 public:
  AnswerFinder(const Lesson& lesson, const Inventory& inventory, const CourseNames& names,
               const std::vector<NamedFile>& files)
      : lesson_(lesson),
        inventory_(inventory),
        names_(names),
        files_(files),
        found_{.answer = read_answer(lesson, lesson.starter_folder)} {
    found_.answer.shown_folder.clear();
    for (const auto& [file, known] : files) {
      if (known && std::ranges::count(lesson.editable, known->name) > 0) consider(*file, *known);
    }
    // Of two that rank alike, the first is taken: v2 before v1, and a later date before an earlier.
    std::ranges::reverse(candidates_);
  }

  FoundAnswer find() {
    if (const Candidate* best = best_candidate()) {
      for (const auto& name : lesson_.editable) take(name, choose(name, *best));
    } else {
      found_.answer.problem = fmt::format("Nothing was handed in for this {}: there is no {}.",
                                          lesson_.kind, lesson_.editable.front());
      found_.clues.push_back(found_.answer.problem);
    }
    mention_unknown_files();
    return std::move(found_);
  }

 private:
  // Several lessons have an answers.txt. Then the files beside it say whose it is, or its folder.
  [[nodiscard]] std::set<std::string> lessons_meant(const fs::path& folder,
                                                    const std::string& name) const {
    const auto& possible = names_.lessons_with(name);
    if (possible.size() == 1) return possible;
    std::set<std::string> beside;
    for (const auto& [file, known] : files_) {
      if (!known || file->shown.parent_path() != folder) continue;
      const auto& ids = names_.lessons_with(known->name);
      if (ids.size() == 1 && possible.contains(*ids.begin())) beside.insert(*ids.begin());
    }
    const std::string named = names_.lesson_named_by(folder);
    if (possible.contains(named) && (beside.empty() || beside.contains(named))) return {named};
    return beside;
  }

  void consider(const HandedIn& file, const KnownFile& known) {
    const fs::path folder = file.shown.parent_path();
    Candidate candidate{.shown = file.shown,
                        .known = known,
                        .backup_depth = (known.set_aside ? 1 : 0) +
                                        std::count_if(folder.begin(), folder.end(), is_set_aside),
                        .in_named_folder = names_.lesson_named_by(folder) == lesson_.id,
                        .lessons = lessons_meant(folder, known.name)};
    if (!candidate.lessons.empty() && !candidate.lessons.contains(lesson_.id)) return;
    try {
      candidate.text = inventory_.read(file);
      const std::string text = support::trim(candidate.text);
      candidate.is_work = !text.empty() && text != support::trim(found_.answer.files[known.name]);
    } catch (const std::runtime_error& error) {
      candidate.problem = error.what();
      candidate.is_work = true;
    }
    candidates_.push_back(std::move(candidate));
  }

  // The file that shows best where the answer is. A list of architectures alone is no answer.
  [[nodiscard]] const Candidate* best_candidate() const {
    const auto order = [](const Candidate& file) {
      return std::pair(file.lessons.empty(), file.rank());
    };
    const Candidate* best = nullptr;
    for (const auto& file : candidates_) {
      if (file.lessons.empty() && file.known.name == lesson_.architectures) continue;
      if (best == nullptr || order(file) < order(*best)) best = &file;
    }
    return best;
  }

  // Two folders that hold different work under one name are two versions, which must not be mixed.
  [[nodiscard]] bool are_versions(const fs::path& one, const fs::path& other) const {
    return std::ranges::any_of(candidates_, [&](const Candidate& a) {
      return a.is_work && a.folder() == one &&
             std::ranges::any_of(candidates_, [&](const Candidate& b) {
               return b.is_work && b.folder() == other && a.known.name == b.known.name &&
                      a.differs_from(b);
             });
    });
  }

  // Takes the file from beside `best`, or else from a folder that holds the rest of the same work.
  [[nodiscard]] const Candidate* choose(const std::string& name, const Candidate& best) const {
    const auto is_away = [&](const Candidate& file) { return file.folder() != best.folder(); };
    const auto is_older = [&](const Candidate& file) {
      return file.backup_depth > best.backup_depth;
    };
    const auto order = [&](const Candidate& file) {
      return std::tuple(file.lessons.empty(), is_older(file), !file.is_work, is_away(file),
                        file.rank());
    };
    const Candidate* chosen = nullptr;
    for (const auto& file : candidates_) {
      if (file.known.name != name || (chosen != nullptr && order(file) >= order(*chosen))) continue;
      if (is_away(file) && (is_older(file) || are_versions(file.folder(), best.folder()))) continue;
      chosen = &file;
    }
    return chosen;
  }

  void take(const std::string& name, const Candidate* chosen) {
    if (chosen == nullptr) {
      found_.origins.push_back({.name = name});
    } else {
      found_.origins.push_back({name, chosen->shown, chosen->is_work});
      found_.answer.files[name] = chosen->text;
      if (found_.answer.problem.empty()) found_.answer.problem = chosen->problem;
      mention_oddities(*chosen);
    }
    mention_other_copies(name, chosen);
  }

  void mention_oddities(const Candidate& chosen) {
    const std::string path = chosen.shown;
    auto& clues = found_.clues;
    if (!chosen.problem.empty()) clues.push_back(chosen.problem);
    if (chosen.known.spelling == Spelling::reworded) {
      clues.push_back(fmt::format("{} was graded as {}.", path, chosen.known.name));
    }
    if (chosen.is_work && chosen.lessons.size() != 1) {
      clues.push_back(path + " was graded, but may be meant for another lesson.");
    }
  }

  void mention_other_copies(const std::string& name, const Candidate* chosen) {
    std::vector<std::string> others;
    bool is_guess = false;
    for (const auto& file : candidates_) {
      if (file.known.name != name || (chosen != nullptr && !file.differs_from(*chosen))) continue;
      const bool lost_to_a_backup = chosen != nullptr && file.backup_depth < chosen->backup_depth;
      if (!file.is_work && !lost_to_a_backup) continue;
      others.push_back(file.shown);
      is_guess |= chosen != nullptr && file.backup_depth <= chosen->backup_depth &&
                  (!file.lessons.empty() || chosen->lessons.empty());
    }
    if (others.empty()) return;
    (is_guess ? found_.guesses : found_.clues)
        .push_back(fmt::format("{} was graded, and not {}, whose text is different.",
                               chosen != nullptr ? chosen->shown.string() : "The starter's " + name,
                               some_of(others)));
  }

  // Work may hide under a name of the student's own: homework.cu, answers.docx.
  void mention_unknown_files() {
    std::vector<std::string> paths;
    for (const auto& [file, known] : files_) {
      const fs::path name = support::lowercase(file->shown.filename().string());
      const auto resembles = [&](const FileOrigin& origin) {
        const std::string stem = support::lowercase(fs::path(origin.name).stem().string());
        return !origin.edited && support::contains(name.string(), stem);
      };
      const bool may_be_work = found_.origins.empty() || name.extension() == ".cu" ||
                               name.extension() == ".cuh" ||
                               std::ranges::any_of(found_.origins, resembles);
      if (known || !may_be_work) continue;
      const std::string named = names_.lesson_named_by(file->shown.parent_path());
      if (named.empty() || named == lesson_.id) paths.push_back(file->shown);
    }
    if (paths.empty()) return;
    found_.clues.push_back(fmt::format("The {} has no file named like {}, which went ungraded.",
                                       lesson_.kind, some_of(paths)));
  }

  const Lesson& lesson_;
  const Inventory& inventory_;
  const CourseNames& names_;
  const std::vector<NamedFile>& files_;
  FoundAnswer found_;
  std::vector<Candidate> candidates_;
};

}  // namespace

std::vector<std::string> FoundAnswer::warnings(const Lesson& lesson,
                                               const ExerciseResult& result) const {
  std::vector<std::string> sentences = guesses;
  if (result.passed()) return sentences;
  sentences.insert(sentences.end(), clues.begin(), clues.end());
  std::ranges::copy(files_without_work(*this, lesson, result), std::back_inserter(sentences));
  if (answer.problem.empty() && !result.build_error.empty()) {
    const std::string first_line = support::lines_of(result.build_error).front();
    sentences.push_back("It does not build: " + first_line.substr(0, 200));
  }
  if (std::ranges::any_of(result.checks, &CheckResult::timed_out)) {
    sentences.emplace_back(
        "A check ran out of time. If the answer is only slow on this machine, raise --timeout.");
  }
  if (std::ranges::count(result.checks, Status::not_simulated, &CheckResult::status) > 0) {
    sentences.emplace_back("It uses something that is not simulated, and may be right.");
  }
  return sentences;
}

std::vector<FoundAnswer> find_answers(const std::vector<Lesson>& lessons,
                                      const Inventory& inventory, const CourseNames& names) {
  std::vector<NamedFile> files;
  for (const auto& file : inventory.files) {
    if (!names.is_example_or_picture(file.shown))
      files.push_back({&file, names.recognize(file.shown.filename())});
  }
  std::vector<FoundAnswer> answers;
  for (const auto& lesson : lessons) {
    auto& clues = answers.emplace_back(AnswerFinder(lesson, inventory, names, files).find()).clues;
    clues.insert(clues.end(), inventory.passed_over.begin(), inventory.passed_over.end());
  }
  return answers;
}

}  // namespace course::cli
