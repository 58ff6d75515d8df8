#include "book/sources.hpp"

#include <algorithm>

#include "cli/places.hpp"
#include "support/files.hpp"

namespace course::book {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> readme_and_pages(const fs::path& readme, const fs::path& folder) {
  std::vector<fs::path> pages;
  std::error_code no_such_folder;
  for (const auto& entry : fs::directory_iterator(folder, no_such_folder)) {
    if (entry.path().extension() == ".md" && entry.path() != readme) pages.push_back(entry);
  }
  std::ranges::sort(pages);
  if (fs::exists(readme)) pages.insert(pages.begin(), readme);
  return pages;
}

}  // namespace

std::vector<fs::path> lesson_pages(const cli::Lesson& lesson) {
  return readme_and_pages(lesson.learner_folder / "README.md", lesson.learner_folder);
}

std::vector<fs::path> manual_pages() {
  const fs::path readme = cli::course_root() / "README.md";
  auto pages = readme_and_pages(readme, cli::course_root() / "docs");
  if (!fs::exists(readme)) return pages;
  const std::string text = support::read_file(readme);
  std::stable_sort(pages.begin() + 1, pages.end(), [&](const fs::path& a, const fs::path& b) {
    const auto last_link = [&](const fs::path& page) {
      return text.rfind("(docs/" + page.filename().string() + ')');
    };
    return last_link(a) < last_link(b);
  });
  return pages;
}

fs::path quoted_file(const fs::path& page, const std::string& name) {
  const fs::path beside = (page.parent_path() / name).lexically_normal();
  return fs::exists(as_it_started(beside)) ? beside : cli::course_root() / name;
}

fs::path as_it_started(const fs::path& file) {
  const fs::path root = cli::course_root();
  const fs::path folder = file.parent_path().lexically_relative(root);
  const fs::path checks =
      folder.parent_path() == "lessons/drills" ? "drills" / folder.filename() : folder;
  const fs::path starter = root / "tests" / checks / "starter" / file.filename();
  return fs::exists(starter) ? starter : file;
}

}  // namespace course::book
