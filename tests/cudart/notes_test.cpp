#include "cudart/probe.hpp"
#include "harness/simulation.hpp"
#include "scenarios/program.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>

using namespace course;

TEST_CASE("a program that finds no GPU and does without gets one note") {
  const Simulation run =
      simulate({scenarios_program, "does_without_a_gpu"}, {{cudart::env::gpu, "none"}});
  CHECK(run.ok());
  CHECK(run.report.findings.empty());
  REQUIRE(run.report.notes.size() == 1);
  CHECK(run.report.notes[0].kind == model::DiagnosticKind::api_error);
}

TEST_CASE("a program that finds no GPU and gives it work gets one finding in place of the note") {
  const Simulation run =
      simulate({scenarios_program, "takes_a_gpu_for_granted"}, {{cudart::env::gpu, "none"}});
  CHECK(run.code == 1);
  CHECK(run.report.notes.empty());
  REQUIRE(run.report.findings.size() == 1);
  CHECK(run.report.findings[0].locations.size() == 2);
}

TEST_CASE("the program that loads a kernel library is never named as the place of a call") {
  const auto places_with = [](const char* library) {
    const Simulation run = simulate({COURSE_INTERPRETER, library});
    std::string places;
    for (const auto& diagnostics : {run.report.findings, run.report.notes}) {
      for (const model::Diagnostic& leak : diagnostics) {
        if (leak.kind != model::DiagnosticKind::leak) continue;
        places += leak.locations.empty() ? "nowhere" : to_string(leak.locations[0]);
      }
    }
    return places;
  };
  CHECK(places_with(COURSE_TEST_PROGRAMS "/kernels") ==
        place_of("interpreted/kernels.cu", "cudaMalloc"));
  CHECK(places_with(COURSE_TEST_PROGRAMS "/kernels-without-lines") == "nowhere");
}
