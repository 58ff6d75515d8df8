#include <sys/resource.h>

#include <csignal>

#include "harness.hpp"
#include "support/cache.hpp"

namespace course::test {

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

TEST_CASE("Quoted words split as the shell splits them") {
  const std::string word = GENERATE("plain", "a b", "it's", "$HOME `id`", "", "#x", "back\\slash");
  const std::string quoted = support::shell_quote(word);
  CHECK(support::run({.argv = {"sh", "-c", "printf %s " + quoted}}).out == word);
  CHECK(support::split_words(quoted) == Words{word});
}

TEST_CASE("A write that runs out of room leaves the old file whole") {
  const support::ScratchFolder folder;
  const fs::path file = folder.path() / "answer.cu";
  support::write_file(file, "old");

  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  std::string error;
  try {
    support::write_file(file, std::string(1000, 'x'));
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  CHECK_THAT(error, ContainsSubstring("answer.cu"));
  CHECK(support::read_file(file) == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("A cache entry that was left half made is made again, and a whole one is not") {
  const support::ScratchFolder cache;
  const auto interrupted = [](const fs::path& entry) -> bool {
    support::write_file(entry / "half", "");
    throw std::runtime_error("interrupted");
  };
  CHECK_THROWS(support::cache_entry(cache.path(), "key", interrupted));
  int fills = 0;
  const auto fill = [&](const fs::path& /*entry*/) { return ++fills > 0; };
  CHECK_FALSE(fs::exists(support::cache_entry(cache.path(), "key", fill) / "half"));
  support::cache_entry(cache.path(), "key", fill);
  CHECK(fills == 1);
}

TEST_CASE("A process that uses too much memory is stopped") {
  const auto outcome = support::run(
      {.argv = {"sh", "-c", "x=0123456789; while :; do x=$x$x; done"}, .memory_limit = 32U << 20});
  CHECK(outcome.ending == support::Ending::too_much_memory);
}

}  // namespace course::test
