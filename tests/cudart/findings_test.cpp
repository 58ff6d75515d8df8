#include "harness/marks.hpp"
#include "harness/simulation.hpp"
#include "scenarios/program.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>

namespace {

using namespace course;
using Catch::Matchers::ContainsSubstring;

struct Scenario {
  std::string name, kind, words;
  std::vector<std::string> places;
  bool needs_glibc_malloc = false;
};

/// Reads the scenarios that `macro` opens. See scenarios/scenario.cuh.
std::vector<Scenario> scenarios_of(const std::string& macro) {
  std::vector<Scenario> scenarios;
  for (const auto& file : std::filesystem::directory_iterator("scenarios")) {
    const auto lines = support::lines_of(support::read_file(file));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (!lines[i].starts_with(macro + "(")) continue;
      const std::string head = lines[i].substr(macro.size() + 1) + lines[i + 1];
      Scenario& scenario = scenarios.emplace_back(head.substr(0, head.find_first_of(",)")));
      if (const auto quoted = support::split(head, '"'); quoted.size() > 3) {
        scenario.kind = quoted[1];
        scenario.words = quoted[3];
      }
      for (; lines.at(i) != "}"; ++i) {
        scenario.needs_glibc_malloc |= lines[i].ends_with("// needs glibc's malloc");
        if (const auto marked = marked_place(file, lines, i)) scenario.places.push_back(*marked);
      }
    }
  }
  REQUIRE(scenarios.size() > 10);
  return scenarios;
}

}  // namespace

TEST_CASE("each mistake gets one finding, with its kind, its lines and its reason") {
  for (const Scenario& scenario : scenarios_of("MISTAKE")) {
    DYNAMIC_SECTION(scenario.name) {
      if (scenario.needs_glibc_malloc &&
          support::environment_variable("COURSE_SANITIZER_RUNTIME")) {
        SKIP("it is found from the layout of glibc's malloc, which a sanitizer replaces");
      }
      if (scenario.needs_glibc_malloc && support::environment_variable("COURSE_TEST_LAUNCHER")) {
        SKIP("it is found from where the heap starts, which QEMU leaves out of /proc/self/stat");
      }
      const Simulation run = simulate({scenarios_program, scenario.name});
      INFO(run.err);
      CHECK(run.code == 1);
      REQUIRE(run.report.findings.size() == 1);
      const sim::Finding& finding = run.report.findings[0];
      CHECK(sim::name(finding.kind) == scenario.kind);
      CHECK_THAT(finding.message + finding.detail + finding.cure,
                 ContainsSubstring(scenario.words));
      CHECK_THAT(run.err, ContainsSubstring(finding.message));
      std::string places;
      for (const auto& location : finding.locations) places += sim::to_string(location) + " ";
      for (const auto& place : scenario.places) CHECK_THAT(places, ContainsSubstring(place + " "));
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
