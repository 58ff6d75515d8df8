#include "cudart/probe.hpp"
#include "harness/scenarios.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace {

Simulation run_scenario(const std::string& name) {
  return simulate({COURSE_TEST_PROGRAMS "/scenarios", name}, {{course::cudart::env::gpu, "sm_90"}});
}

}  // namespace

TEST_CASE("each mistake with the driver gets one finding, with its lines and the driver's words") {
  for (const Scenario& scenario : read_scenarios("MISTAKE")) {
    const Simulation run = run_scenario(scenario.name);
    INFO(scenario.name << "\n" << run.err);
    CHECK(run.code == 1);
    CHECK(run.report.findings.size() == 1);
    for (const auto& finding : run.report.findings) check_diagnostic(scenario, finding, run);
  }
}

TEST_CASE("what is legal with the driver gets no finding, and a note only if it deserves one") {
  for (const char* macro : {"NOTE", "QUIET"}) {
    for (const Scenario& scenario : read_scenarios(macro)) {
      const Simulation run = run_scenario(scenario.name);
      INFO(scenario.name << "\n" << run.err);
      CHECK(run.ok());
      const auto notes = notes_without_remarks(run);
      CHECK(notes.size() == (scenario.kind.empty() ? 0 : 1));
      for (const auto& note : notes) check_diagnostic(scenario, note, run);
    }
  }
}

TEST_CASE("what the driver does not simulate ends the run with status 3, and says what to do") {
  const auto [name, words] = GENERATE(table<std::string, std::string>(
      {{"reserves_addresses", "virtual memory management (cuMemAddressReserve at calls.cuh"},
       {"asks_for_a_private_table", "nvcc -cudart shared"},
       {"calls_a_form_with_32_bit_sizes", "Call cuMemAlloc_v2"},
       {"one_library_with_variables_runs_in_two_contexts", "two contexts"}}));
  const Simulation run = run_scenario(name);
  CHECK(run.code == 3);
  CHECK_THAT(run.report.message, Catch::Matchers::ContainsSubstring(words));
}
