// Seeded mutation of sample.ptx. COURSE_FUZZ_ROUNDS makes it longer, for runs under sanitizers.

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <string>

#include "fuzz/readers.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace course::ptx {
namespace {

void mutate(std::string& text, std::mt19937& random) {
  static constexpr std::array pieces{"{",
                                     "}",
                                     "(",
                                     ")",
                                     "[",
                                     "]",
                                     "<",
                                     ">",
                                     ";",
                                     ",",
                                     ":",
                                     "|",
                                     "!",
                                     "@",
                                     "\"",
                                     "\\",
                                     "/*",
                                     "//",
                                     "\n",
                                     "-",
                                     "_",
                                     "0",
                                     "0f",
                                     "0x",
                                     "1e999",
                                     "4294967296",
                                     "18446744073709551615",
                                     "-9223372036854775808/-1",
                                     ".v4",
                                     ".b128",
                                     ".reg",
                                     ".func",
                                     ".entry",
                                     ".loc 9 9 9",
                                     ".align",
                                     ".alias twice, scale;",
                                     "%r9",
                                     "cases",
                                     "$L__done"};
  if (text.empty()) return;
  const std::size_t at = random() % text.size();
  const std::size_t length = 1 + random() % 24;
  switch (random() % 8) {
    case 0:
      text[at] = static_cast<char>(random());
      break;
    case 1:
      text.erase(at, length);
      break;
    case 2:
      text.insert(at, text.substr(random() % text.size(), 4 * length));
      break;
    case 3:
      text.resize(std::max(at, random() % text.size()));
      break;
    case 4:
      text.replace(at, length % 4, pieces[random() % pieces.size()]);
      break;
    default:
      text.insert(std::min(text.find(' ', at), text.size()), pieces[random() % pieces.size()]);
  }
}

}  // namespace

TEST_CASE("Damaged PTX gives a sound module or a ParseError") {
  const std::string original = support::read_file("sample.ptx");
  const unsigned long rounds =
      std::stoul(support::environment_variable("COURSE_FUZZ_ROUNDS").value_or("10000"));
  for (unsigned long seed = 0; seed < rounds; ++seed) {
    std::mt19937 random(seed);
    std::string text = original;
    for (unsigned long count = 1 + seed % 3; count > 0; --count) mutate(text, random);
    CAPTURE(seed);
    REQUIRE_NOTHROW(fuzz::read_ptx(text));
  }
}

TEST_CASE("Nesting without end does not overflow the stack") {
  for (const char* start :
       {".global .u8 a[1] = ", ".entry k() { ", ".entry k() { mov.b32 ", ".entry k() { call "}) {
    for (const char opener : std::string("{([-!")) {
      CAPTURE(start, opener);
      CHECK_NOTHROW(
          fuzz::read_ptx(std::string(".version 8.4 ") + start + std::string(200'000, opener)));
    }
  }
}

}  // namespace course::ptx
