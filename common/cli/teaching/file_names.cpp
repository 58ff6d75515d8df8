#include "cli/teaching/file_names.hpp"

#include <algorithm>
#include <array>

#include "cli/lesson/catalog.hpp"
#include "cli/teaching/archive.hpp"
#include "support/text.hpp"
#include "support/typed.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::array<std::string_view, 20> words_for_set_aside{
    "bak",  "bk",     "old",     "older",    "orig",  "original", "originals",
    "copy", "copies", "prev",    "previous", "draft", "drafts",   "tmp",
    "temp", "trash",  "starter", "template", "build", "tests"};

// These count inside a longer word too. The last five are "backup", "copy" and "old" in Japanese
// and Chinese.
constexpr std::array<std::string_view, 6> parts_for_set_aside{"backup", "バックアップ", "コピー",
                                                              "备份",   "副本",         "旧"};

bool has_letter_at(std::string_view lower, std::size_t index) {
  return index < lower.size() && lower[index] >= 'a' && lower[index] <= 'z';
}

std::vector<std::string> words_in(std::string lower) {
  for (std::size_t index = 0; index < lower.size(); ++index) {
    if (!has_letter_at(lower, index)) lower[index] = ' ';
  }
  return support::fields_of(lower);
}

// Where the last `part` of `lower` starts, if no letter goes on from it.
std::size_t find_whole(std::string_view lower, std::string_view part) {
  const auto at = lower.rfind(part);
  return at == std::string::npos || has_letter_at(lower, at + part.size()) ? std::string::npos : at;
}

struct NameMatch {
  KnownFile file;
  std::size_t stem_end = 0;
};

// Reads `typed` as: a prefix, the stem of `name`, an addition, its extension, and more extensions.
std::optional<NameMatch> match_name(const std::string& typed, const std::string& name) {
  const std::string lower = support::lowercase(typed);
  const fs::path wanted = support::lowercase(name);
  std::string stem = wanted.stem();
  const std::string extension = wanted.extension();
  // answer.txt stands for answers.txt.
  if (extension == ".txt" && stem.ends_with('s') && !support::contains(lower, stem))
    stem.pop_back();
  const auto start = find_whole(lower, stem);
  if (start == std::string::npos || (start > 0 && has_letter_at(lower, start - 1))) return {};

  const std::string rest = lower.substr(start + stem.size());
  auto dot = extension.empty() ? std::string::npos : rest.find(extension);
  if (dot == std::string::npos) {
    // Editors hide .txt. Without any other extension, the file is likely a compiled program.
    if (!extension.empty() && extension != ".txt") return {};
    dot = std::min(rest.find('.'), rest.size());
  }
  for (const auto& word : words_in(rest.substr(dot))) {
    if ("." + word != extension && word != "txt" && !is_set_aside(word)) return {};
  }
  const std::string prefix = lower.substr(0, start);
  const bool reworded = !words_in(prefix + rest.substr(0, dot)).empty();
  const std::string suffix = typed.substr(start + stem.size(), dot);
  return NameMatch{{.name = name,
                    .spelling = reworded ? Spelling::reworded : Spelling::respelled,
                    .prefix = typed.substr(0, start),
                    .suffix = suffix,
                    .set_aside = is_set_aside(prefix + " " + rest)},
                   start + stem.size()};
}

bool names_lesson(const std::string& folder, const Lesson& lesson) {
  std::string name = support::lowercase(support::as_ascii(archive_stem(folder).value_or(folder)));
  name = support::join(support::fields_of(name, " _-"), "-");
  if (lesson.is_drill()) return name == lesson.id || name == "drill-" + lesson.id;
  if (support::contains(name, lesson.name)) return true;
  if (name.starts_with("lesson")) {
    name.erase(0, name.find_first_of("0123456789"));
    name = name.substr(0, name.find_first_not_of("0123456789"));
  }
  return name == lesson.id || "0" + name == lesson.id;
}

}  // namespace

bool is_set_aside(const std::string& name) {
  const std::string lower = support::lowercase(support::as_ascii(name));
  const auto words = words_in(lower);
  return lower.starts_with('.') || lower.ends_with('~') || lower.ends_with('#') ||
         std::ranges::find_first_of(words, words_for_set_aside) != words.end() ||
         std::ranges::any_of(parts_for_set_aside, [&](std::string_view part) {
           return support::contains(lower, support::as_ascii(part));
         });
}

CourseNames::CourseNames() : lessons_(all_exercises()) {
  for (const auto& lesson : lessons_) {
    std::error_code ignored;
    for (const auto& name : lesson.editable) lessons_with_[name].insert(lesson.id);
    for (const auto& file : fs::directory_iterator(lesson.starter_folder, ignored)) {
      lessons_with_[file.path().filename()].insert(lesson.id);
    }
    for (const auto& file : fs::directory_iterator(lesson.learner_folder / "examples", ignored)) {
      examples_.insert(file.path().filename());
    }
  }
}

std::optional<KnownFile> CourseNames::recognize(const std::string& file_name) const {
  if (lessons_with_.contains(file_name)) return KnownFile{.name = file_name};
  const std::string typed = support::as_ascii(file_name);
  // ada_add_bias.cu is add_bias.cu and not add.cu, so the stem that ends last wins, then the
  // longest.
  const auto fit = [](const NameMatch& match) {
    return std::pair(match.stem_end, match.file.name.size());
  };
  std::optional<NameMatch> best;
  for (const auto& [name, lessons] : lessons_with_) {
    const auto match = match_name(typed, name);
    if (match && (!best || fit(*match) > fit(*best))) best = match;
  }
  return best ? std::optional(best->file) : std::nullopt;
}

bool CourseNames::is_example_or_picture(const fs::path& file) const {
  if (file.extension() == ".svg") return true;
  return file.parent_path().filename() == "examples" && examples_.contains(file.filename());
}

std::string CourseNames::lesson_named_by(const fs::path& folder) const {
  std::string id;
  for (const auto& part : folder) {
    for (const auto& lesson : lessons_) {
      if (names_lesson(part, lesson)) id = lesson.id;
    }
  }
  return id;
}

}  // namespace course::cli
