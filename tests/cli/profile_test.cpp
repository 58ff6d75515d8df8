#include <catch2/catch_approx.hpp>

#include "cli/run/kernel_times.hpp"
#include "harness.hpp"

namespace course::test {

// The log is what the timer wrote on an H200, but for the third launch of k<1>.
TEST_CASE("A kernel's measured time is the median of its launches with the estimate's grid") {
  std::vector<estimate::KernelProfile> kernels{
      {.full_name = "void (anonymous namespace)::k<1>(float*)",
       .estimate = {.grid = {4096}, .block = {256}}},
      {.full_name = "never_timed"}};
  cli::add_measured_times(
      kernels,
      "3360 4096 1 1 256 1 1 _ZN37_GLOBAL__N__a015d691_9_nosync_cu_main1kILi1EEEvPf\n"
      "3232 4096 1 1 256 1 1 _ZN37_GLOBAL__N__a015d691_9_nosync_cu_main1kILi1EEEvPf\n"
      "672 1 1 1 256 1 1 _ZN37_GLOBAL__N__a015d691_9_nosync_cu_main1kILi1EEEvPf\n"
      "40383 65536 1 1 256 1 1 _ZN37_GLOBAL__N__a015d691_9_nosync_cu_main1kILi2EEEvPf\n",
      "NVIDIA H200");
  REQUIRE(kernels[0].measured);
  CHECK(kernels[0].measured->seconds == Catch::Approx(3232e-9));
  CHECK(kernels[0].measured->total_seconds == Catch::Approx(7264e-9));
  CHECK_FALSE(kernels[1].measured);
}

TEST_CASE("compare finds that a coalesced kernel beats one that goes down columns") {
  const std::string examples = "../../lessons/19-roofline/examples/";
  const auto outcome = run_course({"compare", examples + "down.cu", examples + "across.cu",
                                   examples + "run_brighten.cpp", "--device", "sim", "--json"});
  REQUIRE(outcome.code == 0);
  const json result = json::parse(outcome.out);
  CHECK(result.at("faster") == examples + "across.cu");
  // 3072 x 1024 floats, one in each sector.
  CHECK(result.at("/programs/0/kernels/0/counters/global_loads/sectors"_json_pointer) == 3145728);
}

TEST_CASE("compare ranks no program that has a mistake") {
  const auto outcome = run_course({"compare", "fixtures/program.cu", "fixtures/program.cu",
                                   "--device", "sim", "--", "overrun"});
  CHECK(outcome.code == 1);
  CHECK(outcome.out.empty());
  CHECK_THAT(unfolded(outcome.err), ContainsSubstring("program.cu:6: out-of-bounds") &&
                                        ContainsSubstring("nothing is compared"));
}

}  // namespace course::test
