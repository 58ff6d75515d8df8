// Dynamic parallelism. record.sh made recorded.txt on an H100, with driver 580 and CUDA 13.0.
#include "harness/simulation.hpp"
#include "model/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <map>
#include <set>

namespace {

using namespace course;
using Catch::Matchers::ContainsSubstring;

Simulation run_case(const std::string& name, support::Environment environment = {}) {
  environment.insert({model::env::gpu, "sm_90"});
  return simulate({COURSE_TEST_PROGRAMS "/cases", name}, environment);
}

/// What the GPU printed for each case.
std::map<std::string, std::string> read_recording() {
  std::map<std::string, std::string> cases;
  std::string* printed = nullptr;
  for (const std::string& line : support::lines_of(support::read_file("recorded.txt"))) {
    if (line.starts_with("== ")) {
      printed = &cases[line.substr(3)];
    } else if (printed != nullptr) {
      *printed += line + "\n";
    }
  }
  return cases;
}

std::map<std::string, std::string> read_verdicts() {
  std::map<std::string, std::string> verdicts;
  for (const std::string& line : support::lines_of(support::read_file("verdicts.txt"))) {
    const std::size_t colon = line.find(": ");
    if (!line.starts_with('#')) verdicts[line.substr(0, colon)] = line.substr(colon + 2);
  }
  return verdicts;
}

/// The kinds of a run's findings and notes, as verdicts.txt has them. A case may end with a leak.
std::string verdict_of(const Simulation& run) {
  std::set<std::string> kinds;
  for (const model::Diagnostic& finding : run.report.findings) kinds.emplace(name(finding.kind));
  for (const model::Diagnostic& note : run.report.notes) {
    if (note.kind != model::DiagnosticKind::leak && note.severity() == model::Severity::note)
      kinds.insert(std::string(name(note.kind)) + " note");
  }
  return kinds.empty() ? "none" : support::join({kinds.begin(), kinds.end()}, " and ");
}

std::set<std::string> lines_of(const model::Diagnostic& finding) {
  std::set<std::string> lines;
  for (const model::Location& location : finding.locations) lines.insert(to_string(location));
  return lines;
}

}  // namespace

TEST_CASE("children on each side of each rule act as on a GPU, and a broken rule is named") {
  if (COURSE_TOOLKIT_MAJOR != 13) SKIP("the recording is of CUDA 13");
  const auto recording = read_recording();
  const auto verdicts = read_verdicts();
  for (const auto& [name, verdict] : verdicts) CHECK(recording.contains(name));
  for (const auto& [name, on_gpu] : recording) {
    const std::string expected = verdicts.contains(name) ? verdicts.at(name) : "none";
    const Simulation run = run_case(name);
    INFO(name << "\nOn the GPU:\n" << on_gpu << "Here:\n" << run.out << run.err);
    CHECK(verdict_of(run) == expected.substr(0, expected.find(',')));
    CHECK((run.out != on_gpu) == expected.ends_with(", differs"));
    CHECK(run.code == (run.report.findings.empty() ? 0 : 1));
    for (const model::Diagnostic& finding : run.report.findings) CHECK(!finding.locations.empty());
  }
}

TEST_CASE("a finding in a child names the child's line, and says which line launched it") {
  const Simulation run = run_case("child_overruns");
  REQUIRE(run.report.findings.size() == 1);
  CHECK(lines_of(run.report.findings[0]) == std::set{place_of("cases/mistakes.cuh", "void fill(")});
  CHECK_THAT(run.report.findings[0].detail,
             ContainsSubstring("launched at " + place_of("cases/mistakes.cuh", "fill<<<")));
}

TEST_CASE("a race between a parent and its child names both accesses") {
  const Simulation run = run_case("parent_reads_result");
  REQUIRE(run.report.findings.size() == 1);
  CHECK(lines_of(run.report.findings[0]) ==
        std::set{place_of("cases/order.cuh", "data[1] = data[0];"),
                 place_of("cases/case.cuh", "  *to = value;")});
  CHECK_THAT(run.report.findings[0].cure, ContainsSubstring("cudaStreamTailLaunch"));
}

TEST_CASE("a recursion that cannot end is a finding, and one that memory ends is not") {
  const Simulation stuck = run_case("tails_with_the_same_arguments");
  REQUIRE(verdict_of(stuck) == "sync");
  CHECK(lines_of(stuck.report.findings[0]) ==
        std::set{place_of("cases/unrecorded.cuh", "// forgets to count")});
  CHECK(verdict_of(run_case("endless_spreading")) == "api-error and sync");

  const Simulation ends = run_case("tails_that_memory_ends");
  CHECK(verdict_of(ends) == "none");
  CHECK(ends.out == "data: 5 0 0 0\n");
}

TEST_CASE("a child's arguments are checked for unset members, and numbers are not pointers") {
  CHECK(verdict_of(run_case("member_never_set")) == "uninitialized");
  CHECK(verdict_of(run_case("numbers_that_look_like_pointers")) == "none");
}

TEST_CASE("the profile lists each child's kernel with its launches") {
  const Simulation run = run_case("children_of_one_block_take_turns", {{model::env::profile, "1"}});
  CHECK_THAT(run.err, ContainsSubstring("increment_slowly") && ContainsSubstring("64 launches"));
}

TEST_CASE("a call of the device runtime that is not simulated ends with exit code 3") {
  const Simulation run = run_case("memset_in_three_dimensions");
  CHECK(run.code == 3);
  CHECK_THAT(run.report.message, ContainsSubstring("cudaMemset3DAsync in a kernel"));
}
