#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "cudart/probe.hpp"
#include "harness/scenarios.hpp"

namespace {

using namespace course;
using Catch::Matchers::ContainsSubstring;

Simulation run_on(const std::string& gpu, const std::vector<std::string>& command) {
  return simulate(command, {{cudart::env::gpu, gpu}});
}

Simulation run_as_written(const std::string& name) {
  return run_on("sm_90", {COURSE_TEST_PROGRAMS "/optimized", name});
}

}  // namespace

TEST_CASE("a mistake with wgmma or setmaxnreg gets one finding or note, on its lines") {
  const Scenario scenario = GENERATE(from_range(read_scenarios("MISTAKE")));
  const Simulation run = run_as_written(scenario.name);
  INFO(scenario.name << "\n" << run.err);
  const bool is_note = scenario.kind == "api-misuse";
  const auto said = is_note ? notes_without_remarks(run) : run.report.findings;
  REQUIRE(said.size() == 1);
  check_diagnostic(scenario, said[0], run);
  CHECK(run.code == (is_note ? 0 : 1));
}

TEST_CASE("legal and corrected kernels with wgmma are right, and get no finding or note") {
  const std::string build = GENERATE("optimized", "debug");
  const Simulation run = run_on("sm_90", {COURSE_TEST_PROGRAMS "/" + build});
  INFO(build << "\n" << run.err);
  CHECK(run.ok());
  CHECK(notes_without_remarks(run).empty());
  const auto lines = support::lines_of(run.out);
  CHECK(lines.size() == read_scenarios("MISTAKE").size() + read_scenarios("LEGAL").size());
  for (const std::string& line : lines) CHECK_THAT(line, ContainsSubstring(": right"));
}

TEST_CASE("a mistake with wgmma or setmaxnreg ends the launch with the error that an H200 gives") {
  const auto [name, error] = GENERATE(table<std::string, std::string>({
      {"block_of_two_warps", "cudaErrorIllegalInstruction"},
      {"first_warp_is_the_producer", "cudaErrorIllegalInstruction"},
      {"decrease_that_goes_up", "cudaErrorIllegalInstruction"},
      {"stride_given_in_bytes", "cudaErrorIllegalAddress"},
      {"start_in_no_variable", "cudaErrorIllegalAddress"},
  }));
  CHECK(run_as_written(name).out == name + ": " + error + "\n");
}

TEST_CASE("code for sm_90a runs on no other GPU") {
  const std::string gpu = GENERATE("sm_89", "sm_100");
  const std::string build = GENERATE("optimized", "debug");
  const Simulation run = run_on(gpu, {COURSE_TEST_PROGRAMS "/" + build, "no_fence_at_all"});
  CHECK_FALSE(run.ok());
  CHECK_THAT(run.err, ContainsSubstring("has no code to run"));
}

TEST_CASE("the profile counts wgmmas, their work, and those that overlap an earlier group") {
  const Simulation run = simulate({COURSE_TEST_PROGRAMS "/optimized", "a_stays_in_its_registers"},
                                  {{cudart::env::gpu, "sm_90"}, {cudart::env::profile, "1"}});
  REQUIRE(run.report.kernels.size() == 1);
  const sim::Counters& counters = run.report.kernels[0].profile.total;
  // Four turns of m64n8k16, each of which leaves its group in flight.
  CHECK(counters.wgmmas == 4);
  CHECK(counters.wgmma_flops == std::uint64_t{4} * 2 * 64 * 8 * 16);
  CHECK(counters.overlapped_wgmmas == 3);
  CHECK(counters.shared_loads.requests == 4 * 4);  // The threads' own loads of A
}
