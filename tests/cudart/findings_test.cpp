#include "harness/sanitizer.hpp"
#include "harness/scenarios.hpp"
#include "scenarios/program.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>

namespace {

using namespace course;
using Catch::Matchers::ContainsSubstring;

/// The scenarios that `macro` opens, each with the programs that hold it.
std::vector<Scenario> scenarios_of(const std::string& macro) {
  const std::string host_code = support::read_file("scenarios/host_code.cuh");
  std::vector<Scenario> scenarios = read_scenarios(macro);
  for (Scenario& scenario : scenarios) {
    scenario.programs.emplace_back(scenarios_program);
    if (support::contains(host_code, '"' + scenario.file)) {
      scenario.programs.emplace_back(optimized_scenarios_program);
    }
  }
  REQUIRE(scenarios.size() > 10);
  return scenarios;
}

void skip_what_a_sanitizer_hides(const Scenario& scenario) {
  if (!support::environment_variable("COURSE_SANITIZER_RUNTIME")) return;
  const bool needs_lone_thread =
      scenario.kind == "sync" || scenario.file.ends_with("host_signals.cuh");
  if (needs_lone_thread && is_under_tsan()) {
    SKIP("TSan has a thread of its own, which looks as if it could still set the flag");
  }
  if (scenario.needs_glibc_malloc) {
    SKIP("it is found from the layout of glibc's malloc, which a sanitizer replaces");
  }
  if (scenario.kind == "timing") {
    SKIP("a sanitizer takes over the host's clocks, and adds work between the calls");
  }
}

}  // namespace

TEST_CASE("each mistake gets one finding, with its kind, its lines and its reason") {
  for (const Scenario& scenario : scenarios_of("MISTAKE")) {
    DYNAMIC_SECTION(scenario.name) {
      skip_what_a_sanitizer_hides(scenario);
      for (const std::string& program : scenario.programs) {
        const Simulation run = simulate({program, scenario.name});
        INFO(program << "\n" << run.err);
        CHECK(run.code == 1);
        REQUIRE(run.report.findings.size() == 1);
        check_diagnostic(scenario, run.report.findings[0], run);
      }
    }
  }
}

TEST_CASE("what is legal but probably not meant gets one note, with its lines and its cure") {
  for (const Scenario& scenario : scenarios_of("NOTE")) {
    DYNAMIC_SECTION(scenario.name) {
      skip_what_a_sanitizer_hides(scenario);
      for (const std::string& program : scenario.programs) {
        const Simulation run = simulate({program, scenario.name});
        INFO(program << " " << scenario.name << "\n" << run.err);
        CHECK(run.ok());
        CHECK(run.report.findings.empty());
        const auto notes = notes_without_remarks(run);
        CHECK(notes.size() == 1);
        for (const model::Diagnostic& note : notes) {
          check_diagnostic(scenario, note, run);
          CHECK(!note.cure.empty());
          CHECK_THAT(run.err, ContainsSubstring(to_string(note.locations.at(0)) + ": note: "));
        }
      }
    }
  }
}

TEST_CASE("programs that only look as if they deserve a note get none") {
  for (const Scenario& scenario : scenarios_of("QUIET")) {
    for (const std::string& program : scenario.programs) {
      const Simulation run = simulate({program, scenario.name});
      INFO(program << " " << scenario.name << "\n" << run.err);
      CHECK(run.ok());
      CHECK(run.report.findings.empty());
      CHECK(notes_without_remarks(run).empty());
    }
  }
}

TEST_CASE("legal programs that look like mistakes get no finding") {
  for (const Scenario& scenario : scenarios_of("LEGAL")) {
    const Simulation run = simulate({scenarios_program, scenario.name});
    INFO(scenario.name << "\n" << run.err);
    CHECK(run.ok());
    CHECK(run.report.findings.empty());
  }
}

TEST_CASE("blocking launches are waits") {
  CHECK(simulate({scenarios_program, "managed_read_early"}, {{"CUDA_LAUNCH_BLOCKING", "1"}}).ok());
}

TEST_CASE("a copy of bytes that nothing has written gets a note") {
  CHECK_THAT(simulate({scenarios_program, "partly_written_buffer_is_copied_back"}).err,
             ContainsSubstring("nothing has written"));
}
