#include "cudart/probe.hpp"
#include "harness/simulation.hpp"
#include "scenarios/program.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <sstream>

namespace {

using course::model::DiagnosticKind;

bool has_note_of(const Simulation& run, DiagnosticKind kind) {
  return std::ranges::count(run.report.notes, kind, &course::model::Diagnostic::kind) != 0;
}

course::model::Progress progress_at_time_limit(const std::string& scenario) {
  const Simulation run =
      simulate({scenarios_program, scenario}, {{course::cudart::env::time_limit, "1"}});
  INFO(run.err);
  REQUIRE(run.report.progress);
  CHECK(course::support::contains(run.err, "made so far had finished"));
  return *run.report.progress;
}

}  // namespace

TEST_CASE("a call whose bytes came late on a GPU has a finding, and one that waits has none") {
  int late_cases = 0;
  for (const std::string& line :
       course::support::lines_of(course::support::read_file("late_copies/recorded.txt"))) {
    std::string call, bytes;
    int stale_when_idle = 0, stale_when_busy = 0;
    if (!(std::istringstream(line) >> call >> bytes >> stale_when_idle >> stale_when_busy))
      continue;
    if (bytes != "65536" && bytes != "65540") continue;  // the two sides of the driver's threshold
    const Simulation run = simulate({COURSE_TEST_PROGRAMS "/late_copies", "1", call, bytes});
    INFO(line << "\n" << run.err);
    const bool was_late = stale_when_idle + stale_when_busy > 0;
    late_cases += was_late ? 1 : 0;
    // The manual says that these two do not wait at all, however fast they happened to be.
    if (was_late || call == "memset" || call == "on-device") {
      REQUIRE(run.report.findings.size() == 1);
      CHECK(run.report.findings[0].kind == DiagnosticKind::missing_wait);
    } else {
      CHECK(run.ok());
      CHECK(has_note_of(run, DiagnosticKind::api_misuse) ==
            (call == "pageable" || call == "to-symbol"));
    }
  }
  CHECK(late_cases >= 4);
}

TEST_CASE("a run says so if a check was cut short, and only then") {
  const auto is_cut_short = [](const char* scenario) {
    return has_note_of(simulate({scenarios_program, scenario}), DiagnosticKind::check_cut_short);
  };
  CHECK(is_cut_short("copies_to_a_registered_local_variable"));
  CHECK(is_cut_short("flag_is_set_after_several_queries"));
  CHECK_FALSE(is_cut_short("event_is_awaited_thousands_of_launches_later"));
  CHECK_FALSE(is_cut_short("benchmark_launches_many_times_and_waits_once"));
}

TEST_CASE("at the time limit, a program whose launches keep finishing is advancing") {
  const auto progress = progress_at_time_limit("many_slow_launches");
  CHECK(progress.advancing);
  CHECK(progress.launches == 1000);
  CHECK(progress.finished_launches + progress.finished_blocks > 0);
}

TEST_CASE("at the time limit, a grid whose blocks keep finishing is advancing") {
  const auto progress = progress_at_time_limit("one_enormous_grid");
  CHECK(progress.advancing);
  CHECK(progress.finished_launches == 0);
  CHECK(progress.blocks == 1 << 24);
  CHECK(progress.finished_blocks > 0);
}

TEST_CASE("a run that needs too long says so before its limit, and goes on") {
  namespace env = course::cudart::env;
  for (const char* scenario : {"one_enormous_grid", "many_slow_launches"}) {
    const Simulation run =
        simulate({scenarios_program, scenario},
                 {{env::time_allowed, "1"}, {env::time_limit, "3"}, {env::cores, "1"}});
    INFO(run.err);
    CHECK(course::support::contains(run.err, "its time limit is 1 s"));
    CHECK(course::support::contains(run.err, "At the time limit of 3 s"));
    REQUIRE(run.report.progress);
    CHECK(run.report.progress->projected_seconds > 3);
  }
}

TEST_CASE("at the time limit, an endless loop in a kernel or on the host is not advancing") {
  const auto endless = progress_at_time_limit("endless_kernel");
  CHECK_FALSE(endless.advancing);
  CHECK(endless.projected_seconds == 0);
  const auto progress = progress_at_time_limit("host_loops_after_its_launches");
  CHECK_FALSE(progress.advancing);
  CHECK(progress.finished_launches == 3);
}
