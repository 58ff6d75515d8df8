#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "harness/simulation.hpp"

namespace {

std::string without_time(const std::string& line) { return line.substr(0, line.find(" seconds")); }

}  // namespace

TEST_CASE("each workload prints the checksum of its native twin, on any number of cores") {
  const auto [name, size] = GENERATE(table<std::string, std::string>(
      {{"add", "1000003"}, {"reduce", "300007"}, {"matmul", "131"}, {"histogram", "500009"}}));
  const std::string cores = GENERATE("1", "2", "5");
  const auto native = course::support::run({.argv = {COURSE_NATIVE_TWIN, name, size}});
  REQUIRE(native.ok());
  const Simulation run =
      simulate({COURSE_TEST_PROGRAMS "/simulated", name, size}, {{"COURSE_SIM_CORES", cores}});
  INFO(run.err);
  CHECK(run.ok());
  CHECK(without_time(run.out) == without_time(native.out));
}

TEST_CASE("a launch with more race records than are kept stays right, and gets no finding") {
  const Simulation run = simulate({COURSE_TEST_PROGRAMS "/scattered", "pixels", "3000000"});
  INFO(run.err);
  CHECK(run.ok());
  CHECK(without_time(run.out) == "pixels 3000000 checksum 18000000");
}

TEST_CASE(
    "more buffers, nodes or streams than the queue holds lose no launch and cut no check short") {
  const std::string name = GENERATE("managed", "pooled", "buffers", "long-graph", "wide-graph",
                                    "streams", "events", "launches", "inlined");
  const Simulation run = simulate({COURSE_TEST_PROGRAMS "/many", name, "1500"});
  INFO(run.err);
  CHECK(run.ok());
  CHECK(run.report.notes.empty());
  CHECK(without_time(run.out) == name + " 1500 checksum 1500");
}
