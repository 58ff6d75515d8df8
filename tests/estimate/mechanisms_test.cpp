// Holds single mechanisms of the model to an H200's times, on kernels that it was fitted to.
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "timed_program.hpp"

namespace course::test {
namespace {

using estimate::Limiter;

void check_cases(const std::string& name, const std::map<std::string, Limiter>& limiters) {
  const TimedProgram program(name);
  for (const auto& [one_case, limiter] : limiters) {
    INFO(one_case);
    const estimate::Estimate estimated = program.estimate_of(one_case);
    CHECK_THAT(estimated.seconds * 1e6,
               Catch::Matchers::WithinRel(recorded_times(name).at(one_case), 0.2));
    CHECK(estimated.limiter == limiter);
  }
}

}  // namespace

TEST_CASE("wgmma, bulk copies and clusters each take about as long as on an H200",
          "[.][mechanisms]") {
  check_cases("micro_hopper", {{"wgmma/16", Limiter::shared},
                               {"wgmma/64", Limiter::tensor},
                               {"bulk/latency", Limiter::latency},
                               {"bulk/copy", Limiter::dram},
                               {"cluster/barriers", Limiter::latency},
                               {"cluster/reads", Limiter::shared}});
}

TEST_CASE("A product whose warps have roles is limited by the tensor cores", "[.][mechanisms]") {
  check_cases("fitting_28-warp-specialisation", {{"28/4096", Limiter::tensor}});
}

TEST_CASE("Atomics take turns at a slice of L2, among the blocks that run together",
          "[.][mechanisms]") {
  check_cases("fitting_patterns",
              {{"histogram/global/100", Limiter::atomics}, {"segments/1024", Limiter::atomics}});
}

TEST_CASE("Asynchronous copies bring each byte through L2 once", "[.][mechanisms]") {
  constexpr double threads = 132 * 256, rounds = 128;
  CHECK_THAT(TimedProgram("micro_mixed").estimate_of("ahead/2").bytes.l2,
             Catch::Matchers::WithinRel(threads * (rounds * 16 + 4), 0.01));
}

}  // namespace course::test
