#include "cli/exercise/includes.hpp"

#include <set>
#include <vector>

#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

bool is_inside(const fs::path& path, const fs::path& parent) {
  return path.string().starts_with(parent.string() + "/");
}

bool is_kept_from_answers(const fs::path& path, const fs::path& root) {
  return is_inside(path, root / "solutions") || is_inside(path, root / "tests") ||
         is_inside(path, root / "lessons") ||
         (is_inside(path, root / "common") && !is_inside(path, root / "common/course"));
}

}  // namespace

Files inputs_of(const std::string& source, const Files& files) {
  Files inputs{*files.find(source)};
  for (std::vector pending{source}; !pending.empty();) {
    const std::string& text = files.at(pending.back());
    pending.pop_back();
    for (const auto& file : files) {
      const bool named =
          support::contains(text, file.first + '"') || support::contains(text, file.first + '>');
      if (named && inputs.insert(file).second) pending.push_back(file.first);
    }
  }
  return inputs;
}

std::optional<std::string> foreign_include(const fs::path& dependencies, const Answer& answer) {
  const fs::path folder = dependencies.parent_path();
  // Folders are far fewer than headers, and costly to resolve, so the first header of each stands
  // for it. The compiler lists a header before those that it includes.
  std::set<fs::path> folders;
  std::vector<std::string> first_headers;
  std::error_code ignored;
  const auto escaped = support::replace_all(support::read_file(dependencies), "'", "\\'");
  for (const auto& word : support::split_words(escaped)) {
    const fs::path path = folder / word;
    // Another answer, wherever it lies, has the name of one of this answer's files.
    if (answer.files.contains(path.filename()) && !support::contains(word, "/include/") &&
        !fs::equivalent(path, folder / path.filename(), ignored)) {
      return word;
    }
    if (folders.insert(path.parent_path()).second) first_headers.push_back(word);
  }

  const fs::path root = fs::canonical(course_root());
  for (const auto& word : first_headers) {
    const fs::path parent = (folder / word).parent_path();
    const fs::path path = fs::canonical(parent, ignored) / fs::path(word).filename();
    const bool of_another_entry = is_inside(path, folder.parent_path()) && !is_inside(path, folder);
    if (is_kept_from_answers(path, root) || support::contains(word, "/catch2/") ||
        of_another_entry) {
      return is_inside(path, root) ? path.lexically_relative(root).string() : word;
    }
  }
  return std::nullopt;
}

}  // namespace course::cli
