#include "cudart/probe.hpp"
#include "harness/simulation.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>

using namespace course;

// tensor_maps/record.sh makes the recording. This one is from an H200 with driver 580.
TEST_CASE("tensor maps and bulk copies give the bits and the errors that they gave on a real GPU") {
  const std::string program = COURSE_TEST_PROGRAMS "/tensor-copies";
  std::string output;
  for (const std::string& group : support::lines_of(simulate({program}).out)) {
    const Simulation run = simulate({program, group}, {{cudart::env::gpu, "sm_90"}});
    INFO(group << "\n" << run.err);
    const bool makes_mistakes = group == "encoding" || group.starts_with("fault-");
    CHECK(run.report.findings.empty() != makes_mistakes);
    output += run.out;
  }
  const auto simulated = support::lines_of(output);
  const auto recorded = support::lines_of(support::read_file("tensor_maps/recorded.txt"));
  REQUIRE(simulated.size() == recorded.size());
  for (std::size_t line = 0; line < recorded.size(); ++line)
    CHECK(simulated[line] == recorded[line]);
}
