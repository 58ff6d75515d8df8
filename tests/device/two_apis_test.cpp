#include "harness/simulation.hpp"

#include <catch2/catch_test_macros.hpp>

namespace model = course::model;

TEST_CASE("two C APIs in one process share memory and streams") {
  const Simulation run = simulate({COURSE_TWO_APIS});
  INFO(run.err);
  CHECK(run.ok());
  CHECK(run.out == "result 0, value 7, last error 0\n");
}

TEST_CASE("a missing wait between two C APIs is found, at the program's own lines") {
  const auto findings = simulate({COURSE_TWO_APIS, "no-wait"}).report.findings;
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].kind == model::DiagnosticKind::missing_wait);
  REQUIRE(findings[0].locations.size() == 2);
  CHECK(to_string(findings[0].locations[0]) == place_of("two_apis/program.cpp", "cudaMemcpy("));
  CHECK(to_string(findings[0].locations[1]) == place_of("two_apis/program.cpp", "toyFill("));
}

TEST_CASE("a call fails in the words of its own API, and leaves the runtime's last error alone") {
  const Simulation run = simulate({COURSE_TWO_APIS, "too-long"});
  CHECK(run.out == "result 1, value 0, last error 0\n");
  REQUIRE(run.report.findings.size() == 1);
  CHECK(run.report.findings[0].message == "toyFill failed with TOY_ERROR (it went wrong)");
}
