#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "harness/simulation.hpp"

using Catch::Matchers::ContainsSubstring;

TEST_CASE("an enormous grid is stopped, and its size is named") {
  const Simulation run = simulate({COURSE_TEST_PROGRAMS "/endless", "grid"});
  CHECK(run.ending == course::support::Ending::exited);
  CHECK(run.code == 1);
  CHECK_THAT(run.report.message, ContainsSubstring("35184372088832 blocks of 1024 threads"));
}

TEST_CASE("a flood of printf is cut short, with a message") {
  const Simulation run = simulate({COURSE_TEST_PROGRAMS "/endless", "printf"});
  CHECK(run.out.starts_with("thread 0 of block 0 is here\n"));
  CHECK(run.out.size() <= 8U << 20);
  CHECK_THAT(run.err, ContainsSubstring("printed more than 8 MiB"));
}

TEST_CASE("a wait for a plain flag, which nvcc makes an empty loop, is a deadlock") {
  const Simulation run = simulate({COURSE_TEST_PROGRAMS "/endless", "flag"});
  REQUIRE(run.report.findings.size() == 1);
  CHECK(run.report.findings[0].kind == course::sim::FindingKind::sync);
  CHECK_THAT(run.err, ContainsSubstring(place_of("endless.cu", "while (flag")));
}
