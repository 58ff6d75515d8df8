#include "cudart/probe.hpp"
#include "harness/simulation.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

using namespace course;

// conformance/record.sh made the recordings, on an H200 with driver 580 and CUDA 13.0.
TEST_CASE("calls made rightly and wrongly give what they gave on a real GPU") {
  if (COURSE_TOOLKIT_MAJOR != 13) SKIP("the recordings are of CUDA 13, whose error codes differ");
  const auto groups = support::lines_of(simulate({COURSE_TEST_PROGRAMS "/api", "--list"}).out);
  REQUIRE(groups.size() > 10);
  const auto differences = support::lines_of(support::read_file("conformance/differences.txt"));
  for (const std::string& group : groups) {
    const auto recorded =
        support::lines_of(support::read_file("conformance/recorded/" + group + ".txt"));
    const Simulation run = simulate({COURSE_TEST_PROGRAMS "/api", group},
                                    {{cudart::env::gpu, "sm_90"}, {cudart::env::quiet, "1"}});
    const auto simulated = support::lines_of(run.out);
    INFO(group << "\n" << run.err);
    // record.sh stops at any other status than 0. One group rightly prints nothing, as would a
    // crash.
    CHECK(run.ok());
    CHECK(run.report.ending == model::Ending::exit);
    CHECK(simulated.size() == recorded.size());
    for (std::size_t i = 0; i < std::min(simulated.size(), recorded.size()); ++i) {
      const std::string call = recorded[i].substr(0, recorded[i].find(" -> "));
      const bool differs = std::ranges::count(differences, call) != 0;
      CHECK(simulated[i] == (differs ? call + " -> cudaErrorInvalidValue" : recorded[i]));
    }
  }
}
