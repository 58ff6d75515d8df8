#include "book/drift.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "book/excerpt.hpp"
#include "support/files.hpp"

namespace course::book {
namespace {

using Catch::Matchers::ContainsSubstring;

// The problems of a page that stands beside a.cu, each as "LINE: problem".
std::string drift_of(const std::string& markdown) {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / "a.cu", "int a;\n\n  int b;\nint c;\n");
  support::write_file(folder.path() / "page.md", markdown);
  std::string problems;
  for (const auto& drift :
       find_drift(folder.path() / "page.md", {}, {.needs_marks = true}).drifts) {
    problems += std::to_string(drift.line) + ": " + drift.problem + '\n';
  }
  return problems;
}

std::string marked(const std::string& mark, const std::string& lines) {
  return "<!-- " + mark + " -->\n```\n" + lines + "\n```\n";
}

}  // namespace

TEST_CASE("an excerpt may skip only where it says so") {
  const std::string source = "a\nb\na\n  c  d\n\ne\n";
  CHECK_FALSE(first_stray_line({"a", "c d", "e"}, source));
  CHECK_FALSE(first_stray_line({"...", "b", "// ...", "e", "..."}, source));
  CHECK_FALSE(first_stray_line({"c...", "...e"}, source));
  CHECK(first_stray_line({"b", "c d"}, source) == "c d");
  CHECK(first_stray_line({"e", "...", "a"}, source) == "a");
  CHECK(first_stray_line({"e", "f"}, source) == "f");
  CHECK(first_stray_line({"c"}, source) == "c");
  CHECK(first_stray_line({"c...c d"}, source) == "c...c d");
  CHECK(first_stray_line({"a"}, "") == "a");
}

TEST_CASE("code is held to its file") {
  CHECK(drift_of(marked("file: a.cu", "int a;\nint b;")).empty());
  CHECK_THAT(drift_of(marked("file: a.cu", "int a;\nlong b;")), ContainsSubstring("long b;"));
  CHECK_THAT(drift_of(marked("file: gone.cu", "int a;")), ContainsSubstring("gone.cu"));
}

TEST_CASE("a block without a mark or a reason is a problem") {
  CHECK(drift_of(marked("diagram", "x") + marked("unchecked: a sketch", "x")).empty());
  for (const auto& page :
       {marked("unchecked", "x"), marked("flie: a.cu", "x"), std::string("\n```\n```")}) {
    CHECK_THAT(drift_of(page), ContainsSubstring("2: this block needs a mark"));
  }
  CHECK_THROWS_WITH(drift_of("```\nx"), ContainsSubstring("never closed"));
}

TEST_CASE("a page's commands share one shell, and are held to their output and status") {
  CHECK(drift_of(marked("run", "$ word=one") +
                 marked("run: fails", "$ echo $word \\\n  two; false\none two\n$ echo $?\n1"))
            .empty());
  CHECK_THAT(drift_of(marked("run", "$ echo one\ntwo")),
             ContainsSubstring("what `echo one` prints"));
  CHECK_THAT(drift_of(marked("run", "$ false")), ContainsSubstring("failed with status 1"));
  CHECK_THAT(drift_of(marked("run", "$ exit")), ContainsSubstring("never finished"));
  CHECK_THAT(drift_of(marked("run: fails", "$ true")), ContainsSubstring("nothing failed"));
  CHECK_THAT(drift_of(marked("run", "true")), ContainsSubstring("must start with"));
}

TEST_CASE("a verdict that cannot be compared is listed as skipped, but must name an answer") {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / "page.md", marked("verdict: 02 starter", "not its verdict") +
                                                     marked("verdict: 02 nobody's", "x"));
  const DriftReport report = find_drift(folder.path() / "page.md", {}, {.compare_output = false});
  CHECK(report.checked == 0);
  CHECK(report.skipped_verdicts == std::vector{2});
  REQUIRE(report.drifts.size() == 1);
  CHECK_THAT(report.drifts[0].problem, ContainsSubstring("has no answer named `nobody's`"));
}

TEST_CASE("links must lead to a file and a heading") {
  CHECK(
      drift_of("## The `a.cu` file\n[a](a.cu) [b](#the-acu-file) `f[0](x)` [c](https://a.example)")
          .empty());
  CHECK(drift_of("[a](b.cu)\n[b](page.md#gone)") ==
        "1: the link to b.cu leads nowhere\n2: the link to page.md#gone leads nowhere\n");
}

}  // namespace course::book
