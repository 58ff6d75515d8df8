#include "support/files.hpp"

#include <sys/resource.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>

#include "support/cache.hpp"

namespace course::test {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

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

}  // namespace course::test
