#include "support/typed.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <clocale>

namespace course::test {

using Words = std::vector<std::string>;

TEST_CASE("Look-alikes read as the ASCII that was meant, in any locale") {
  const std::string before = std::setlocale(LC_ALL, nullptr);
  std::setlocale(LC_ALL, GENERATE("C", "C.UTF-8"));
  CHECK(support::as_ascii("ｎ\u3000＝\u00A0８９０，１、２。＃") == "n = 890,1,2.#");
  CHECK(support::as_ascii("c\u200Bi\u200Dc\u00ADc\uFEFF\u200E\b") == "cicc");
  CHECK(support::as_ascii("“a” ‘b’ 「c」 „d“ ¥") == R"("a" 'b' "c" "d" \)");
  CHECK(support::as_ascii("é 表 с ㌔?") == "é 表 с ㌔?");
  std::setlocale(LC_ALL, before.c_str());
}

TEST_CASE("A long dash is one hyphen or two, as the flag after it needs") {
  CHECK(support::as_ascii("–arch=a —gencode −G ーO3") == "-arch=a -gencode -G -O3");
  CHECK(support::as_ascii("–gpu-code=a —generate–code －－gpu-code") ==
        "--gpu-code=a --generate-code --gpu-code");
  CHECK(support::as_ascii("add–image fix—the-ptx") == "add-image fix-the-ptx");
  CHECK(support::as_ascii("–Wno-deprecated -gpu-code") == "-Wno-deprecated -gpu-code");
}

TEST_CASE("On a command line, only a flag with a look-alike for its hyphen is changed") {
  CHECK(support::flag_words("–O3 -DNAME='“a”' -I ｘ") == Words{"-O3", "-DNAME=“a”", "-I", "ｘ"});
}

TEST_CASE("A list reads the same however it is punctuated") {
  const std::string typed =
      GENERATE("sm_80, sm_86 and sm_89", "sm_80, sm_86, and sm_89.", "SM_80 & SM_86&SM_89",
               "`sm_80`, `sm_86` AND `sm_89`", "sm_８０、sm_86，sm_89。", "[“sm_80”; sm_86/sm_89]");
  CHECK(support::list_items(typed) == Words{"sm_80", "sm_86", "sm_89"});
}

}  // namespace course::test
