#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "support/process.hpp"
#include "support/scan.hpp"

namespace course::test {

using Words = std::vector<std::string>;

TEST_CASE("Text reads the same however an editor saved it") {
  using namespace std::string_literals;
  const std::string saved =
      GENERATE("é\nb\n"s, "é\r\nb\r\n"s, "é\rb\r"s, "\xEF\xBB\xBFé\nb\n"s,
               "\xFF\xFE\xE9\0\r\0\n\0b\0\n\0"s, "\xFE\xFF\0\xE9\0\r\0b\0\n"s);
  CHECK(support::normalize_text(saved) == "é\nb\n");
}

TEST_CASE("UTF-16 keeps its surrogate pairs, and loses only the characters that are damaged") {
  using namespace std::string_literals;
  CHECK(support::normalize_text("\xFF\xFE\x3D\xD8\x00\xDE\x3D\xD8z\0!"s) == "😀\uFFFDz\uFFFD");
}

TEST_CASE("Printable text is valid UTF-8 with no control character but the line break") {
  CHECK(support::printable("é表😀\n\t\033\x7F\xC2\x9B") == "é表😀\n  ???");
  // Shift-JIS, an overlong form, a surrogate, and a character that is cut short.
  CHECK(support::printable("\x95\\ \xC0\x80 \xED\xA0\x80 \xE8\xA1") == "?\\ ?? ??? ??");
  CHECK(support::printable("\xF4\x90\x80\x80").find_first_not_of('?') == std::string::npos);
  CHECK(support::printable(std::string(5000, 'x')) == std::string(5000, 'x'));
}

TEST_CASE("Prose and quoted source are folded to the page, and pictures are not") {
  CHECK(support::wrap("one two three", 2, 10) == "  one two\n  three\n");
  CHECK(support::wrap("    9 | f(first, second);", 0, 20) ==
        "    9 | f(first,\n            second);\n");
  CHECK(support::wrap(" x x x x x x", 0, 5) == " x x x x x x\n");
}

TEST_CASE("Fields are split at any separator, and none is empty") {
  CHECK(support::fields_of(" a,, b ,", " ,") == Words{"a", "b"});
  CHECK(support::fields_of(" \n").empty());
}

TEST_CASE("Scanning takes pieces from text, and gives nothing where a marker is missing") {
  CHECK(support::split_views("a,,b,", ',') == std::vector<std::string_view>{"a", "", "b", ""});
  CHECK(support::first_word(support::after(".target \tsm_86, debug", ".target")) == "sm_86");
  CHECK(support::after("abc", "x").empty());
  std::string_view rest = " 1f; x";
  CHECK(support::take_number(rest, 16) == 31);
  CHECK_FALSE(support::take_number(rest));
  CHECK(rest == "; x");
}

TEST_CASE("Quoted words split as the shell splits them") {
  const std::string word = GENERATE("plain", "a b", "it's", "$HOME `id`", "", "#x", "back\\slash");
  const std::string quoted = support::shell_quote(word);
  CHECK(support::run({.argv = {"sh", "-c", "printf %s " + quoted}}).out == word);
  CHECK(support::split_words(quoted) == Words{word});
}

}  // namespace course::test
