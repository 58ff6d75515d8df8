#include "book/outline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "book/markdown.hpp"
#include "book/sources.hpp"
#include "cli/binary/tables.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::book {
namespace fs = std::filesystem;
namespace {

Page page_from(std::string id, const fs::path& source) {
  Page page{std::move(id), support::normalize_text(support::read_file(source)), source};
  if (!page.markdown.starts_with("# "))
    page.markdown.insert(0, "# " + source.stem().string() + "\n\n");
  return page;
}

void link_in_order(std::vector<Page>& pages, const std::vector<std::string>& ids) {
  for (std::size_t index = 1; index < ids.size(); ++index) {
    std::ranges::find(pages, ids[index - 1], &Page::id)->next = ids[index];
    std::ranges::find(pages, ids[index], &Page::id)->previous = ids[index - 1];
  }
}

void add_lessons(std::vector<Page>& pages, Page& tables) {
  Page contents{"lessons", "# Lessons\n\nEach lesson uses only what the ones before it teach.\n",
                cli::course_root() / "lessons" / "README.md"};
  for (const auto& lesson : cli::all_lessons()) {
    Page text = page_from("lesson-" + lesson.id, lesson.learner_folder / "README.md");
    for (const auto& file : lesson_pages(lesson)) {
      if (file == text.source) continue;
      Page side = page_from(text.id + '-' + anchor_of(file.stem()), file);
      side.previous = text.id;
      // The table of errors is taught in a lesson, and looked up with the other tables.
      (file.filename() == "errors.md" ? tables : text).children.push_back(side.id);
      pages.push_back(side);
    }
    contents.children.push_back(text.id);
    pages.push_back(text);
  }
  link_in_order(pages, contents.children);
  pages.push_back(contents);
}

void add_generated_tables(std::vector<Page>& pages, Page& tables) {
  const std::vector<Page> generated{
      {"table-gpus",
       "# GPUs\n\nThe simulator can be any of these: `make lesson-02 DEVICE=sim:sm_90`.\n\n" +
           cli::gpus_as_markdown()},
      {"table-sass", "# SASS opcodes\n\nThe machine code that `cuobjdump -sass` prints.\n\n" +
                         cli::sass_as_markdown()},
      {"table-ptx", "# PTX instructions\n\nThe virtual code that `nvcc -ptx` writes.\n\n" +
                        cli::ptx_as_markdown()}};
  for (const auto& page : generated) {
    tables.children.push_back(page.id);
    pages.push_back(page);
  }
}

}  // namespace

std::string Page::title() const { return heading_of(markdown.substr(0, markdown.find('\n'))); }

std::vector<Page> outline() {
  std::vector<Page> pages{page_from("index", cli::course_root() / "README.md")};
  Page tables{"tables", "# Glossary and tables\n"};
  Page manual{"manual", "# Manual\n", cli::course_root() / "docs" / "README.md"};
  for (const auto& file : manual_pages()) {
    if (file == pages.front().source) continue;
    pages.push_back(page_from("manual-" + anchor_of(file.stem()), file));
    (file.filename() == "glossary.md" ? tables : manual).children.push_back(pages.back().id);
  }
  link_in_order(pages, manual.children);
  add_generated_tables(pages, tables);
  add_lessons(pages, tables);
  pages.front().children = {"lessons", tables.id, manual.id};
  pages.push_back(tables);
  pages.push_back(manual);
  return pages;
}

}  // namespace course::book
