#include "cli/exercise/verdict.hpp"

#include "harness.hpp"

namespace course::test {
namespace {

std::string verdict_with_failures(const Words& messages, bool every_failure = false) {
  cli::ExerciseResult result{.id = "02", .seed = 7};
  for (const auto& message : messages) {
    result.checks.push_back({.name = "a check", .status = cli::Status::failed, .message = message});
  }
  return cli::format_checks(result,
                            {.command = "course lesson 02", .every_failure = every_failure});
}

}  // namespace

TEST_CASE("A later failure keeps the lines that tell its cause, and loses its picture") {
  const std::string verdict = verdict_with_failures(
      {"First.", "`make` failed.\n    No rule for ci", "`make` failed.\n    No rule for dev",
       "`make` failed.\n    No rule for dev", "Wrong.\n\n  a picture\n\na.cu:9: race: two threads",
       "nvcc failed.\n    1\n    2\n    3\n    4\n    ptxas error : too many registers",
       "ld failed.\n 1\n 2\n 3\n undefined reference to `f'\n collect2: error: ld returned 1"});
  CHECK_THAT(verdict, ContainsSubstring("undefined reference"));
  CHECK_THAT(verdict, ContainsSubstring("No rule for ci") && ContainsSubstring("No rule for dev") &&
                          ContainsSubstring("a.cu:9: race") &&
                          ContainsSubstring("too many registers") && !ContainsSubstring("picture"));
  CHECK(verdict.find("The same cause.") > verdict.find("No rule for dev"));
  CHECK_THAT(verdict, ContainsSubstring("The same cause."));
}

TEST_CASE("A verdict says how to see every failure, unless it shows them all") {
  CHECK_THAT(verdict_with_failures({"One.", "Two."}),
             ContainsSubstring("course lesson 02 --all --seed 7"));
  CHECK_THAT(verdict_with_failures({"One."}), !ContainsSubstring("--all"));
  CHECK_THAT(verdict_with_failures({"One.", "Two.\n\n  a picture"}, true),
             ContainsSubstring("a picture") && !ContainsSubstring("--all"));
}

}  // namespace course::test
