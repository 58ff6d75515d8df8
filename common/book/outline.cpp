#include "book/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "book/markdown.hpp"
#include "book/sources.hpp"
#include "cli/binary/tables.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/lesson/route.hpp"
#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::book {
namespace fs = std::filesystem;
namespace {

constexpr auto lessons_part = "Lessons";
constexpr auto drills_part = "Drills";
constexpr auto tables_part = "Glossary and tables";
constexpr auto manual_part = "Manual";
constexpr auto hints_part = "Hints";

Page page_from(std::string id, const fs::path& source, std::string part) {
  Page page{std::move(id), support::normalize_text(support::read_file(source)), source,
            std::move(part)};
  if (!page.markdown.starts_with("# "))
    page.markdown.insert(0, "# " + source.stem().string() + "\n\n");
  return page;
}

// A lesson's other pages stand elsewhere in the contents, so that the next page is the next lesson.
void add_lesson(const cli::Lesson& lesson, std::vector<Page>& pages) {
  Page text = page_from(lesson.kind + '-' + lesson.id, lesson.learner_folder / "README.md",
                        lesson.is_drill() ? drills_part : lessons_part);
  for (const auto& file : lesson_pages(lesson)) {
    if (file == text.source) continue;
    Page side = page_from(text.id + '-' + anchor_of(file.stem()), file, tables_part);
    if (file.filename() == "hints.md") {
      side.part = hints_part;
      side.is_searched = false;
      side.markdown.replace(0, side.markdown.find('\n'), "# Hints for " + lesson.label());
      text.markdown += "\n---\n\nStuck? This " + lesson.kind + " has [hints](hints.md).\n";
    }
    pages.push_back(side);
  }
  pages.push_back(text);
}

void add_drills(std::vector<Page>& pages) {
  const std::vector<cli::Stop> drills = cli::drills_in_order();
  if (drills.empty()) return;
  std::string list = "# All drills\n\n| Drill | After | Topic | Level |\n|---|---|---|---|\n";
  for (const cli::Stop& stop : drills) {
    list += fmt::format("| [{0}](drill-{0}.html) | {1} | {2} | {3} |\n", stop.exercise.id,
                        stop.after(), stop.exercise.topic, stop.exercise.level);
  }
  pages.push_back({.id = "drills", .markdown = list, .part = drills_part});
  for (const cli::Stop& stop : drills) add_lesson(stop.exercise, pages);
}

void add_generated_tables(std::vector<Page>& pages) {
  const auto add = [&](const char* id, const std::string& markdown) {
    pages.push_back({.id = id, .markdown = markdown, .part = tables_part});
  };
  add("table-gpus",
      "# GPUs\n\nThe simulator can be any of these: `make lesson-02 DEVICE=sim:sm_90`.\n\n" +
          cli::gpus_as_markdown());
  add("table-sass", "# SASS opcodes\n\nThe machine code that `cuobjdump -sass` prints.\n\n" +
                        cli::sass_as_markdown());
  add("table-ptx", "# PTX instructions\n\nThe virtual code that `nvcc -ptx` writes.\n\n" +
                       cli::ptx_as_markdown());
}

}  // namespace

std::string Page::title() const { return heading_of(markdown.substr(0, markdown.find('\n'))); }

std::vector<Page> outline() {
  std::vector<Page> pages{page_from("index", cli::course_root() / "README.md", "")};
  for (const auto& file : manual_pages()) {
    if (file == pages.front().source) continue;
    pages.push_back(page_from("manual-" + anchor_of(file.stem()), file,
                              file.filename() == "glossary.md" ? tables_part : manual_part));
  }
  add_generated_tables(pages);
  for (const auto& lesson : cli::all_lessons()) add_lesson(lesson, pages);
  add_drills(pages);
  pages.push_back(page_from("manual-changelog", cli::course_root() / "CHANGELOG.md", manual_part));
  pages.push_back({.id = "manual-reference",
                   .markdown = "# The C++ reference\n\nThe [reference](reference/files.html) lists "
                               "the headers of the simulator, the grader and the tools, with every "
                               "type and function. It has a search of its own.\n",
                   .part = manual_part});

  constexpr std::array<std::string_view, 6> parts{"",          lessons_part, drills_part,
                                                  tables_part, manual_part,  hints_part};
  std::ranges::stable_sort(pages, {},
                           [&](const Page& page) { return std::ranges::find(parts, page.part); });
  return pages;
}

}  // namespace course::book
