#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "recorded.hpp"

namespace course::test {
namespace {

using Catch::Matchers::WithinRel;
using estimate::Limiter;

constexpr const char* scenarios = COURSE_TEST_PROGRAMS "/scenarios";
constexpr double elements = 1 << 20;

estimate::Estimate estimate_of(const std::string& scenario, support::Environment environment = {}) {
  return only_kernel(profile_of({scenarios, scenario}, std::move(environment))).estimate;
}

/// What a scenario measures with events, in a run that is not profiled.
double event_microseconds(const std::string& scenario) {
  const Simulation run = simulate({scenarios, scenario}, {{model::env::gpu, "H200"}});
  INFO(run.err);
  REQUIRE(run.ok());
  return std::stod(run.out);
}

}  // namespace

TEST_CASE("Events give a stride of 1 and of 32 about the times that an H200 takes") {
  const auto recorded = recorded_times("micro_mixed");
  CHECK_THAT(event_microseconds("stride-1"), WithinRel(recorded.at("in-place/1"), 0.25));
  CHECK_THAT(event_microseconds("stride-32"), WithinRel(recorded.at("in-place/32"), 0.25));
}

TEST_CASE("Events and the profile agree on a kernel's time") {
  CHECK_THAT(event_microseconds("stride-32"),
             WithinRel(estimate_of("stride-32").seconds * 1e6, 0.03));
  const estimate::Estimate tiny = estimate_of("tiny");
  CHECK_THAT(event_microseconds("tiny"), WithinRel(tiny.seconds * 1e6, 0.03));
  CHECK(tiny.limiter == Limiter::launch);
}

TEST_CASE("The host's time between two events counts") {
  CHECK(event_microseconds("sleep") >= 50'000);
}

// An H200 took 506.7 microseconds.
TEST_CASE("A kernel that waits for a million cycles takes that long") {
  CHECK_THAT(event_microseconds("spin"), WithinRel(506.7, 0.05));
}

TEST_CASE("The least bytes and the FLOPs of saxpy are those that one counts on paper") {
  const estimate::Estimate saxpy = estimate_of("saxpy");
  CHECK_THAT(saxpy.bytes.least, WithinRel(12 * elements, 0.005));
  CHECK_THAT(saxpy.bytes.cold_dram, WithinRel(12 * elements, 0.005));
  CHECK(saxpy.bytes.dram == 0);  // Both arrays stay in L2.
  CHECK(saxpy.roofline.flops == 2 * elements);
}

TEST_CASE("A stride of 32 floats moves a pair of sectors for each load, and one for each store") {
  const estimate::KernelProfile strided = only_kernel(profile_of({scenarios, "stride-32"}));
  CHECK(strided.estimate.limiter == Limiter::dram);
  CHECK_THAT(strided.estimate.bytes.least, WithinRel(8 * elements, 0.005));
  // One wave's lines fill over half of L2, so a few leave it between their load and their store.
  CHECK(strided.estimate.bytes.dram >= 96 * elements);
  CHECK(strided.estimate.bytes.dram < 1.15 * 96 * elements);
  const sim::Traffic& loads = strided.profile.total.global_loads;
  CHECK(loads.sectors == 32 * loads.requests);
  CHECK(loads.ideal_sectors == 4 * loads.requests);
}

TEST_CASE("A chain of doubles is limited by latency in a few warps, and by its pipe in many") {
  const estimate::Estimate few = estimate_of("few-warps"), many = estimate_of("shared-bound");
  CHECK(few.limiter == Limiter::latency);
  CHECK(few.occupancy.bound == estimate::OccupancyBound::grid);
  CHECK(many.limiter == Limiter::fp64);
  CHECK(many.occupancy.bound == estimate::OccupancyBound::shared_memory);
  CHECK(many.occupancy.blocks_per_sm == 5);  // 228 KiB over 40,000 bytes and 1 KiB
  CHECK(to_string(many.lines.at(0).location) == place_of("scenarios.cu", "// the polynomial"));
}

TEST_CASE("The estimate hardly depends on how many cores simulate the launch") {
  CHECK_THAT(estimate_of("stride-32", {{model::env::cores, "1"}}).seconds,
             WithinRel(estimate_of("stride-32", {{model::env::cores, "3"}}).seconds, 0.002));
}

TEST_CASE("Only the GPU that was measured claims to be") {
  CHECK(estimate_of("few-warps").is_measured);
  CHECK_FALSE(estimate_of("few-warps", {{model::env::gpu, "sm_120"}}).is_measured);
}

TEST_CASE("A GPU for which ptxas makes no SASS gets an estimate from the PTX") {
  CHECK(estimate_of("stride-32", {{model::env::gpu, "future"}}).limiter == Limiter::dram);
}

TEST_CASE("printf makes no global requests") {
  CHECK(only_kernel(profile_of({scenarios, "printf"})).profile.total.global_loads.requests == 0);
}

TEST_CASE("A grid that is too large is estimated from a sample, and the host sees no result") {
  const Simulation run = profile_of({scenarios, "enormous"});
  CHECK(run.code == 3);
  CHECK(run.out.empty());
  CHECK(run.report.findings.empty());
  const estimate::Estimate sampled = only_kernel(run).estimate;
  CHECK(sampled.sampled_blocks > 0);
  // Each step of each warp is two instructions, of half a cycle each on one of 132 multiprocessors.
  CHECK_THAT(sampled.seconds, WithinRel(8.0 * (1 << 26) * 256 / 132 / 1.98e9, 0.15));
}

}  // namespace course::test
