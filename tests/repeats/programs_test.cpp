// Whole programs, with replay and without it.

#include <catch2/catch_test_macros.hpp>
#include <regex>
#include <string>

#include "harness/simulation.hpp"
#include "model/environment.hpp"

namespace {

namespace env = course::model::env;

constexpr auto repeats_program = COURSE_TEST_PROGRAMS "/repeats";

/// Addresses differ from run to run.
std::string without_addresses(const std::string& text) {
  return std::regex_replace(text, std::regex("0x[0-9a-f]{8,}"), "ADDRESS");
}

}  // namespace

TEST_CASE("replay changes no output, time, finding, note or counter of a random program") {
  for (int seed = 1; seed <= 8; ++seed) {
    const auto run = [&](const char* replay) {
      return simulate({repeats_program, "random", std::to_string(seed)},
                      {{env::replay, replay},
                       {env::cores, "1"},
                       {env::seed, "1"},
                       {env::profile, seed > 6 ? "1" : "0"}});
    };
    const Simulation simulated = run("0"), replayed = run("1");
    INFO("seed " << seed << "\n" << simulated.err);
    REQUIRE(simulated.report.ending == course::model::Ending::exit);
    CHECK(replayed.out == simulated.out);
    CHECK(without_addresses(replayed.err) == without_addresses(simulated.err));
  }
}

// Simulating its 2,000 rounds would take several times the harness's limit.
TEST_CASE("a benchmark's cycle of kernels and memsets is simulated only a few times") {
  const Simulation run = simulate({repeats_program, "benchmark"});
  INFO(run.err);
  CHECK(run.ok());
  CHECK(run.out == "256 values in the bins\n");
}
