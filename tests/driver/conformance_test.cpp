#include "cudart/probe.hpp"
#include "harness/simulation.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

using namespace course;

// conformance/record.sh makes the recordings. These are from an H100 with driver 580 and CUDA 13.0.
TEST_CASE("calls of the driver, made rightly and wrongly, give what they gave on a real GPU") {
  if (COURSE_TOOLKIT_MAJOR != 13) SKIP("the recordings are of CUDA 13");
  const auto groups = support::lines_of(simulate({COURSE_TEST_PROGRAMS "/api", "--list"}).out);
  REQUIRE(groups.size() > 20);
  const auto differences = support::lines_of(support::read_file("conformance/differences.txt"));
  for (const std::string& group : groups) {
    auto expected = support::lines_of(support::read_file("conformance/recorded/" + group + ".txt"));
    for (std::string& line : expected) {
      const std::string call = line.substr(0, line.find(" -> ")) + " -> ";
      for (const std::string& ours : differences) {
        if (ours.starts_with(call)) line = ours;
      }
    }
    const Simulation run = simulate({COURSE_TEST_PROGRAMS "/api", group},
                                    {{cudart::env::gpu, "sm_90"}, {cudart::env::quiet, "1"}});
    const auto simulated = support::lines_of(run.out);
    INFO(group << "\n" << run.err << run.report.message);
    CHECK(run.ok());
    CHECK(simulated.size() == expected.size());
    for (std::size_t i = 0; i < std::min(simulated.size(), expected.size()); ++i) {
      CHECK(simulated[i] == expected[i]);
    }
  }
}

TEST_CASE("a program that opens the driver gets the real one's form of each function, and lines") {
  if (COURSE_TOOLKIT_MAJOR != 13) SKIP("the recording is of CUDA 13");
  const std::size_t lines = support::lines_of(support::read_file("forms/recorded.txt")).size();
  const Simulation run = simulate({COURSE_FORMS, "forms/recorded.txt"});
  CHECK(run.out == std::to_string(lines) + " lines\n");
  REQUIRE(run.report.findings.size() == 1);
  CHECK(to_string(run.report.findings[0].locations.at(0)) ==
        place_of("forms/forms.cpp", "(&devices)"));
}
