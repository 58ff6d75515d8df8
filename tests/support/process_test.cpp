#include "support/process.hpp"

#include <catch2/catch_test_macros.hpp>
#include <csignal>

namespace course::test {

TEST_CASE("A process that uses too much memory is stopped") {
  const auto outcome = support::run(
      {.argv = {"sh", "-c", "x=0123456789; while :; do x=$x$x; done"}, .memory_limit = 32U << 20});
  CHECK(outcome.ending == support::Ending::too_much_memory);
}

TEST_CASE("A child is seen to end even by a program that ignores SIGCHLD") {
  const auto handler = std::signal(SIGCHLD, SIG_IGN);
  const auto outcome = support::run({.argv = {"echo", "done"}});
  std::signal(SIGCHLD, handler);
  CHECK(outcome.out == "done\n");
}

}  // namespace course::test
