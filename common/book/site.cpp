#include "book/site.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "book/page_text.hpp"
#include "book/sources.hpp"
#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace course::book {
namespace fs = std::filesystem;
namespace {

std::string from_root(const fs::path& file) { return file.lexically_relative(cli::course_root()); }

/// mdBook's table of contents.
std::string summary_of(const std::vector<Page>& pages) {
  std::string summary = "# Summary\n\n";
  std::string part;
  for (const Page& page : pages) {
    if (page.part != part) summary += "\n# " + page.part + "\n\n";
    part = page.part;
    summary += fmt::format("{}[{}]({}.md)\n", part.empty() ? "" : "- ", page.title(), page.id);
  }
  return summary;
}

class Site {
 public:
  Site(const std::vector<Page>& pages, fs::path tools, fs::path folder)
      : pages_(pages), tools_(std::move(tools)), folder_(std::move(folder)) {}

  std::string build() {
    for (const char* made : {"pages", "html", "searched-pages", "searched-html"}) {
      fs::remove_all(folder_ / made);
    }
    for (const auto& page : pages_) write_page(page);
    run_mdbook("pages", "html");
    // mdBook searches all that a page holds, so the index is that of a book without the answers.
    run_mdbook("searched-pages", "searched-html");
    if (problems_.empty()) {
      fs::rename(folder_ / "searched-html/searchindex.js", folder_ / "html/searchindex.js");
      run_tool({.argv = {tools_ / "doxygen", "docs/book/Doxyfile"},
                .environment = {{"COURSE_BOOK", folder_.string()}}});
    }
    return support::join(problems_, "\n");
  }

 private:
  void write_page(const Page& page) {
    const PageContext context{
        .address_of = [&](const std::string& target) { return address_of(page, target); },
        .quoted_file =
            [&](const std::string& name) {
              const fs::path file = quoted_file(page.source, name);
              return QuotedFile{from_root(file), publish(file),
                                support::read_file(as_it_started(file))};
            },
        .replay_of = [&](const std::string& command) { return publish_replay(page, command); }};
    const std::string name = page.id + ".md";
    support::write_file(folder_ / "pages" / name, text_for_reading(page.markdown, context), false);
    support::write_file(folder_ / "searched-pages" / name,
                        page.is_searched ? text_for_searching(page.markdown) : "", false);
  }

  void run_mdbook(const char* pages, const char* html) {
    support::write_file(folder_ / pages / "SUMMARY.md", summary_of(pages_), false);
    run_tool({.argv = {tools_ / "mdbook", "build", "docs/book", "--dest-dir", folder_ / html},
              .environment = {{"MDBOOK_BOOK__SRC", (folder_ / pages).string()},
                              {"MDBOOK_LOG", "warn"}}});
  }

  void run_tool(support::Process tool) {
    tool.folder = cli::course_root();
    tool.streams = support::Streams::merge;
    const auto outcome = support::run(tool);
    if (outcome.ok() && outcome.out.empty()) return;
    problems_.push_back(
        fmt::format("{}{} {}", outcome.out, fs::path(tool.argv[0]).stem().string(),
                    outcome.ok() ? "warned" : support::describe_ending(tool, outcome)));
  }

  // Where a link in the Markdown leads in the site.
  [[nodiscard]] std::string address_of(const Page& from, const std::string& target) {
    if (is_web_address(target) || from.source.empty()) return target;
    const auto hash = target.find('#');
    const fs::path file =
        hash == 0 ? from.source
                  : (from.source.parent_path() / target.substr(0, hash)).lexically_normal();
    for (const auto& page : pages_) {
      if (page.source != file && page.source != file / "README.md") continue;
      return page.id + ".html" + (hash == std::string::npos ? "" : target.substr(hash));
    }
    if (!fs::exists(file) || from_root(file).starts_with("..")) {
      problems_.push_back(
          fmt::format("{}: the link to {} leads nowhere", cli::shown_path(from.source), target));
      return "index.html";
    }
    return publish(file);
  }

  // A replay of a mistake ends with exit code 1, so only the page tells whether it has worked.
  [[nodiscard]] std::string publish_replay(const Page& page, const std::string& command) {
    const std::string address =
        fmt::format("files/{}-replay-{}.html", page.id, ++replays_[page.id]);
    const fs::path file = folder_ / "pages" / address;
    Lines words = replay_arguments(command);
    *(std::ranges::find(words, "-o") + 1) = file;
    words.insert(words.begin(), cli::build_folder() / "bin/course");
    const auto outcome = support::run({.argv = words,
                                       .folder = page.source.parent_path(),
                                       .environment = {{"COURSE_DEVICE", "sim"}},
                                       .streams = support::Streams::merge});
    if (!fs::exists(file))
      problems_.push_back(fmt::format("{}`{}` made no page", outcome.out, command));
    return address;
  }

  // A picture is copied as it is, and anything else as text that a browser will show.
  [[nodiscard]] std::string publish(const fs::path& file) const {
    std::string address = "files/" + support::replace_all(from_root(file), "/", "-");
    address = support::replace_all(address, ".md", "-md");  // mdBook would link to a page.
    constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
    std::string content;
    if (file.extension() != ".svg" && file.extension() != ".png") {
      address += ".txt";
      content = utf8_mark;
    }
    if (fs::is_directory(file)) {
      Lines names;
      for (const auto& entry : fs::directory_iterator(file))
        names.push_back(entry.path().filename());
      std::ranges::sort(names);
      content += support::join(names, "\n");
    } else {
      content += support::read_file(as_it_started(file));
    }
    support::write_file(folder_ / "pages" / address, content, false);
    return address;
  }

  const std::vector<Page>& pages_;
  fs::path tools_;
  fs::path folder_;
  Lines problems_;
  std::map<std::string, int> replays_;  ///< How many each page has
};

}  // namespace

std::string build_site(const std::vector<Page>& pages, const fs::path& tools,
                       const fs::path& folder) {
  return Site(pages, tools, folder).build();
}

}  // namespace course::book
