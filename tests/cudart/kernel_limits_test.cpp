// conformance/record.sh makes the recordings. That of sm_90 is from an H200 and the other two are
// from an H100, all with driver 580 and CUDA 13.0.
#include "cudart/probe.hpp"
#include "harness/simulation.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <map>

namespace {

using namespace course;

/// The lines "case: text" of a file, by their case.
std::map<std::string, std::string> read_cases(const std::string& file) {
  std::map<std::string, std::string> cases;
  for (const std::string& line :
       support::lines_of(support::read_file("conformance/kernels/" + file))) {
    const std::size_t colon = line.find(": ");
    if (!line.starts_with('#')) cases[line.substr(0, colon)] = line.substr(colon + 2);
  }
  return cases;
}

Simulation run_cases(const std::string& build, std::vector<std::string> cases) {
  cases.insert(cases.begin(), COURSE_TEST_PROGRAMS "/kernels-" + build);
  return simulate(cases, {{cudart::env::gpu, "sm_90"}});
}

/// Those that are no leaks: a case may well end with memory still held.
std::vector<model::Diagnostic> diagnostics_of(const Simulation& run) {
  std::vector<model::Diagnostic> all = run.report.findings;
  all.insert(all.end(), run.report.notes.begin(), run.report.notes.end());
  std::erase_if(all, [](const model::Diagnostic& diagnostic) {
    return diagnostic.kind == model::DiagnosticKind::leak ||
           diagnostic.severity() == model::Severity::remark;
  });
  return all;
}

void check_against_recording(const std::string& build) {
  if (COURSE_TOOLKIT_MAJOR != 13) SKIP("the recordings are of CUDA 13, whose ptxas differs");
  const auto verdicts = read_cases("verdicts.txt");
  std::vector<std::string> innocent;
  std::string innocent_lines;
  for (const auto& [name, on_gpu] : read_cases("recorded/" + build + ".txt")) {
    const std::string line = name + ": " + on_gpu + "\n";
    const auto verdict = verdicts.find(name);
    // A case of the stack sets a limit, which would apply to those after it.
    if (verdict == verdicts.end() && !name.starts_with("stack")) {
      innocent.push_back(name);
      innocent_lines += line;
      continue;
    }
    const std::string expected = verdict != verdicts.end() ? verdict->second : "none";
    const Simulation run = run_cases(build, {name});
    INFO(line << run.out << run.err);
    CHECK((run.out != line) == expected.ends_with(", differs"));
    std::vector<std::string> kinds;
    for (const model::Diagnostic& diagnostic : diagnostics_of(run)) {
      if (kinds.empty() || kinds.back() != model::name(diagnostic.kind))
        kinds.emplace_back(model::name(diagnostic.kind));
      CHECK(!diagnostic.locations.empty());
      CHECK(!diagnostic.cure.empty());
    }
    CHECK((kinds.empty() ? "none" : support::join(kinds, " ")) ==
          expected.substr(0, expected.find(',')));
  }
  const Simulation run = run_cases(build, innocent);
  INFO(run.err);
  CHECK(run.out == innocent_lines);
  CHECK(diagnostics_of(run).empty());
}

}  // namespace

TEST_CASE("kernels on each side of a limit end as on a GPU, and a broken limit is named") {
  check_against_recording("sm_90");
}

TEST_CASE("registers and stack frames are those that the driver's compiler gives PTX") {
  check_against_recording("jit");
}

TEST_CASE("the stack of a debug build overflows where it does on a GPU") {
  check_against_recording("debug");
}

TEST_CASE("a broken limit is blamed on the line that broke it") {
  struct Blame {
    std::string name, file, line;
  };
  for (const auto& [name, file, line] :
       {Blame{"a-half 0 0 20", "matrices.cuh", "// loads a fragment"},
        {"shuffle 24 1", "operands.cuh", "// shuffles down"},
        {"format 0", "formats.cuh", "// prints a size"},
        {"stack 0 0 200", "resources.cuh", "// recurses"}}) {
    const Simulation run = run_cases("sm_90", {name});
    REQUIRE(!run.report.findings.empty());
    CHECK_THAT(model::to_string(run.report.findings[0].locations.at(0)),
               Catch::Matchers::EndsWith(place_of("conformance/kernels/" + file, line)));
  }
}
