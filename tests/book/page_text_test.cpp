#include "book/page_text.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace course::book {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string for_reading(const std::string& markdown) {
  return text_for_reading(markdown,
                          {.address_of = [](const std::string& target) { return "site/" + target; },
                           .quoted_file =
                               [](const std::string& name) {
                                 return QuotedFile{name, "whole.txt", "int a;\nint b;\n"};
                               }});
}

}  // namespace

TEST_CASE("commands lose their prompt, and stand apart from what they print") {
  CHECK_THAT(for_reading("```console\n$ cd a\n$ ls \\\n  -l\nb.cu\n```\n"),
             ContainsSubstring("`````bash,commands\ncd a\nls \\\n  -l\n`````\n"
                               "`````text,output,no-copy\nb.cu\n`````\n"));
}

TEST_CASE("a quoted file is linked, and can be copied only if it is whole") {
  CHECK_THAT(
      for_reading("<!-- file: a.cu -->\n```cuda\nint a;\n```\n"),
      ContainsSubstring("A part of [`a.cu`](whole.txt)") && ContainsSubstring("cpp,no-copy"));
  CHECK_THAT(for_reading("<!-- file: a.cu -->\n```cuda\nint a;\n\nint b;\n```\n"),
             ContainsSubstring("All of [`a.cu`](whole.txt)") && !ContainsSubstring("no-copy"));
}

TEST_CASE("links are rewritten in prose and not in code") {
  CHECK(for_reading("[a](b.md) `[c](d)`") == "[a](site/b.md) `[c](d)`\n");
}

TEST_CASE("the search knows nothing that is folded away") {
  const std::string text = text_for_searching(
      "before\n<details><summary>Why?</summary>\n\nsecret\n```cpp\nsecret();\n```\n</details>\n"
      "after `f(x,y)`\n");
  CHECK_THAT(text, ContainsSubstring("before") && ContainsSubstring("after `f( x, y)`") &&
                       !ContainsSubstring("secret"));
}

}  // namespace course::book
