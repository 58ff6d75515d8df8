#include "cli/source/strays.hpp"

#include "harness.hpp"

namespace course::test {

TEST_CASE("A character that only looks like code is named with its place") {
  const auto [file, text, place, cause] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"a.cu", "// 説明\nf(a， b);", "a.cu:2: column 4", "full-width character ， (U+FF0C)"},
          {"a.cu", "/* é */ int\u3000i;", "a.cu:1: column 12", "Type a plain space"},
          {"a.cu", "n = 1'000; \u200Bf('\"');", "a.cu:1: column 12", "zero-width space (U+200B)"},
          {"a.cu", "puts(“hi”);", "a.cu:1: column 6", "Type a plain \" in"},
          {"a.cuh", "asm volatile(\n\"add.s32 %0，%1;\");", "a.cuh:2: column 12", "U+FF0C"},
          {"a.cpp", "#include \"a．hpp\"", "a.cpp:1: column 12", "U+FF0E"},
          {"a.cu", "\n\x81\x40return;", "a.cu:2: column 1", "Shift-JIS"},
          {"a.cu", "puts(\"\x95\\\");", "a.cu:1: this string", "escapes the quote"},
          {"build.sh", "set -e\nnvcc –c a.cu", "build.sh:2: column 6", "U+2013"},
          {"build.sh", "n=$#; F=\"-g\u3000-G\"", "build.sh:1: column 12", "U+3000"},
          {"x/Makefile", "FLAGS ＝ -g", "x/Makefile:1: column 7", "Type a plain = in"},
          {"Dockerfile", "＃ a comment", "Dockerfile:1: column 1", "U+FF03"},
          {"CMakeLists.txt", "project（a)", "CMakeLists.txt:1: column 8", "U+FF08"},
          {"build.sh", "nvcc \\ \n  a.cu", "build.sh:1:", "a space after the backslash"},
          {"Makefile", "A = -g \\ \n  -G\nB = $(A)/", "Makefile:1:", "a space after the backslash"},
          {"Makefile", "\nOUT ?= out # here\nB = $(OUT)/b", "Makefile:2:", "part of $(OUT)"},
          {"Makefile", "a: a.cu\n    nvcc a.cu\n    ./a", "Makefile:2:", "needs a tab"},
          {"Makefile", "a:\n\tnvcc a.cu\n  ./a", "Makefile:3:", "needs a tab"},
      }));
  const auto messages = cli::describe_strays(file, text);
  REQUIRE(messages.size() == 1);
  CHECK(messages[0].starts_with(place));
  CHECK_THAT(messages[0], ContainsSubstring(cause));
}

TEST_CASE("A comment that swallows a line of code is named with the cause") {
  const auto [file, text, place, cause] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"a.cu", "f(); // \x94\\\nlost", "a.cu:1:", "Shift-JIS"},
          {"a.cu", "// \xB3\\\n// \xD5\\\nlost\n", "a.cu:2:", "GBK and Big5"},
          {"a.cu", "// 能 in C:\\ \nlost", "a.cu:1:", "ends in a backslash"},
          {"Makefile", "# \x94\\\nlost", "Makefile:1:", "Shift-JIS"},
          {"Dockerfile", "RUN make # \x94\\\nlost", "Dockerfile:1:", "Shift-JIS"},
      }));
  const auto messages = cli::describe_strays(file, text);
  REQUIRE(messages.size() == 1);
  CHECK(messages[0].starts_with(place));
  CHECK_THAT(messages[0], ContainsSubstring(" | lost\n") && ContainsSubstring(cause));
}

TEST_CASE("Prose in any language, and a backslash that swallows nothing, are left alone") {
  const auto [file, text] = GENERATE(table<std::string, std::string>({
      {"a.cu", "// “a”，\n/* b\u3000\n。 */ puts(\"c\\\"，\"); int α;"},
      {"a.cu", "auto s = R\"x(\")，\n。)x\"; asm(\"nop;\"); puts(\"。\");"},
      {"a.cu", "// \x94\\\n\nf();\n// \x94\\\n  // more\nf();\n// \x94\\"},
      {"a.cu", "/* \x94\\\nf(); */"},
      {"a.cu", "// #define TWICE(x) \\\n  x; x\n"},
      {"build.sh", "# \x94\\\nnvcc a.cu # ，\necho \"完了。\""},
      {"Makefile", "all:\n\t# \x94\\\n\tnvcc a.cu\n\t@echo 完了。"},
      {"Dockerfile", "# \x94\\\nFROM a\nLABEL title=\"a – b\""},
      {"Makefile", "FLAGS = -g # why\nall:\n\tnvcc $(FLAGS) \\\n\t  a.cu \n"},
      {"Dockerfile", "RUN make \\ \n  all"},
      {"Makefile", "A := 1\n  B = 2\na: b \\\n  c\n  # why\n\ttrue\n  ifdef A\n\tfalse\n  endif\n"},
      {"answers.txt", "a ＝ b"},
  }));
  CHECK(cli::describe_strays(file, text).empty());
}

}  // namespace course::test
