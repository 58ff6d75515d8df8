#include "cudart/probe.hpp"
#include "harness/marks.hpp"
#include "harness/simulation.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

namespace {

using namespace course;

struct Scenario {
  std::string name, kind, words;
  std::vector<std::string> places;
};

/// Reads the scenarios that `macro` opens in scenarios.cpp.
std::vector<Scenario> scenarios_of(const std::string& macro) {
  const auto lines = support::lines_of(support::read_file("scenarios.cpp"));
  std::vector<Scenario> scenarios;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!lines[i].starts_with(macro + "(")) continue;
    const std::string head = lines[i].substr(macro.size() + 1) + lines[i + 1];
    Scenario& scenario = scenarios.emplace_back(head.substr(0, head.find_first_of(",)")));
    if (const auto quoted = support::split(head, '"'); quoted.size() > 3) {
      scenario.kind = quoted[1];
      scenario.words = quoted[3];
    }
    for (; !lines.at(i).starts_with("}"); ++i) {
      if (const auto marked = marked_place("scenarios.cpp", lines, i))
        scenario.places.push_back(*marked);
    }
  }
  REQUIRE(scenarios.size() > 1);
  return scenarios;
}

Simulation run_scenario(const std::string& name) { return simulate({COURSE_SCENARIOS, name}); }

void check_diagnostic(const Scenario& scenario, const model::Diagnostic& said) {
  CHECK(model::name(said.kind) == scenario.kind);
  CHECK(support::contains(said.message + said.detail + said.cure, scenario.words));
  std::string places;
  for (const auto& location : said.locations) places += model::to_string(location) + " ";
  CHECK_FALSE(places.empty());
  for (const auto& place : scenario.places) CHECK(support::contains(places, place + " "));
}

/// cuBLASLt's handle is never destroyed here, and neither are the streams.
std::vector<model::Diagnostic> notes_of(const Simulation& run) {
  std::vector<model::Diagnostic> notes = run.report.notes;
  std::erase_if(notes, [](const auto& note) {
    return note.severity() != model::Severity::note || note.kind == model::DiagnosticKind::leak;
  });
  return notes;
}

}  // namespace

// conformance/record.sh made the recordings, on an H100 with cuBLAS 13.1.0.
TEST_CASE("calls made rightly and wrongly give what they gave on a real GPU") {
  if (COURSE_TOOLKIT_MAJOR != 13) SKIP("the recordings are of cuBLAS 13");
  const auto groups = support::lines_of(simulate({COURSE_CONFORMANCE}).out);
  REQUIRE(groups.size() > 10);
  const auto differences = support::lines_of(support::read_file("conformance/differences.txt"));
  for (const std::string& group : groups) {
    const auto recorded =
        support::lines_of(support::read_file("conformance/recorded/" + group + ".txt"));
    const Simulation run = simulate({COURSE_CONFORMANCE, group},
                                    {{cudart::env::gpu, "sm_90"}, {cudart::env::quiet, "1"}});
    const auto simulated = support::lines_of(run.out);
    INFO(group << "\n" << run.err);
    CHECK(run.ok());
    REQUIRE(simulated.size() == recorded.size());
    for (std::size_t i = 0; i < recorded.size(); ++i) {
      // differences.txt has the lines that the simulator prints in place of a recorded one.
      if (std::ranges::count(differences, simulated[i]) == 0) CHECK(simulated[i] == recorded[i]);
    }
  }
}

TEST_CASE("each mistake gets one finding, with its kind, its lines and its cure") {
  for (const Scenario& scenario : scenarios_of("MISTAKE")) {
    DYNAMIC_SECTION(scenario.name) {
      if (scenario.kind == "leak" && support::environment_variable("COURSE_SANITIZER_RUNTIME")) {
        SKIP("it is found from the layout of glibc's malloc, which a sanitizer replaces");
      }
      const Simulation run = run_scenario(scenario.name);
      INFO(run.err);
      CHECK(run.code == 1);
      REQUIRE(!run.report.findings.empty());
      check_diagnostic(scenario, run.report.findings[0]);
      CHECK(run.report.findings.size() == 1);
    }
  }
}

TEST_CASE("what is legal but probably not meant gets one note") {
  for (const Scenario& scenario : scenarios_of("NOTE")) {
    const Simulation run = run_scenario(scenario.name);
    INFO(scenario.name << "\n" << run.err);
    CHECK(run.ok());
    REQUIRE(notes_of(run).size() == 1);
    check_diagnostic(scenario, notes_of(run)[0]);
  }
}

TEST_CASE("legal programs that look like mistakes pass with no note") {
  for (const Scenario& scenario : scenarios_of("LEGAL")) {
    const Simulation run = run_scenario(scenario.name);
    INFO(scenario.name << "\n" << run.err);
    CHECK(run.ok());
    CHECK(notes_of(run).empty());
  }
}

TEST_CASE("what is not simulated ends the run with exit code 3, and is named") {
  for (const Scenario& scenario : scenarios_of("REFUSED")) {
    const Simulation run = run_scenario(scenario.name);
    INFO(scenario.name << "\n" << run.err);
    CHECK(run.code == 3);
    CHECK(support::contains(run.err, scenario.words));
  }
}

TEST_CASE("a run that computes says once that its rounding is not cuBLAS's") {
  const Simulation run = run_scenario("beta_of_0_does_not_read_c");
  CHECK(std::ranges::count(run.report.notes, model::DiagnosticKind::simulated_rounding,
                           &model::Diagnostic::kind) == 1);
}

TEST_CASE("with no GPU, making a handle is a question and using it is a mistake") {
  const support::Environment no_gpu{{cudart::env::gpu, "none"}};
  const Simulation run = simulate({COURSE_SCENARIOS, "layout_in_the_programs_memory"}, no_gpu);
  INFO(run.err);
  REQUIRE(notes_of(run).size() == 1);
  CHECK(notes_of(run)[0].message.starts_with(
      "cublasCreate failed with CUBLAS_STATUS_NOT_INITIALIZED"));
  REQUIRE(run.report.findings.size() == 1);
  CHECK(run.report.findings[0].message.starts_with("cublasDestroy failed"));
}
