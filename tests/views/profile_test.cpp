#include "views/profile.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sample_kernel.hpp"

namespace course::test {
namespace {

using Catch::Matchers::ContainsSubstring;

sim::RequestSample strided_floats(std::uint64_t stride) {
  sim::RequestSample request{.lanes = ~0U, .bytes = 4};
  for (std::size_t lane = 0; lane < 32; ++lane) request.offsets[lane] = 4 * stride * lane;
  return request;
}

}  // namespace

// The figures are those of the CUDA C++ Best Practices Guide, "Strided Accesses".
TEST_CASE("A stride of two floats wastes half of each sector") {
  CHECK_THAT(views::draw_sectors(strided_floats(1)), ContainsSubstring("moves 4 sectors"));
  CHECK_THAT(views::draw_sectors(strided_floats(2)),
             ContainsSubstring("moves 8 sectors") && ContainsSubstring("█·█·█·█·"));
}

TEST_CASE("A column of a 32 by 32 tile lies in one bank, and padding spreads it") {
  CHECK_THAT(views::draw_banks(strided_floats(32)), ContainsSubstring("serves 32 words"));
  CHECK_THAT(views::draw_banks(strided_floats(33)), ContainsSubstring("serves 1 word,"));
  CHECK_THAT(views::draw_banks(strided_floats(0)), ContainsSubstring("serves 1 word,"));
}

TEST_CASE("A kernel lies on the roofline where its FLOPs, bytes and time put it") {
  // 4 MFLOP over 2 MB, under a roof of 2 TFLOP/s there, in 4 us.
  CHECK_THAT(unfolded(views::describe_profile({sample_kernel("k", 4e-6)})),
             ContainsSubstring("2.00 FLOP/byte, with the ridge at 20.0") &&
                 ContainsSubstring("●///////─") &&
                 ContainsSubstring("1.00 TFLOP/s, which is 50% of the roof"));
}

TEST_CASE("A float4 load that fills its 16 sectors is called coalesced, and is not drawn") {
  CHECK_THAT(unfolded(views::describe_profile({sample_kernel("k", 4e-6, 16, 16)})),
             ContainsSubstring("16.0 (16.0)") &&
                 ContainsSubstring("Every global request is coalesced") &&
                 !ContainsSubstring("█") && !ContainsSubstring("neighbouring"));
}

TEST_CASE("A scattered load is drawn, and its line gets the cure") {
  CHECK_THAT(unfolded(views::describe_profile({sample_kernel("k", 4e-6, 32, 4)})),
             ContainsSubstring("a.cu:7: 100%, DRAM Throughput") &&
                 ContainsSubstring("moves 32 sectors, and 4 would do") && ContainsSubstring("█"));
}

TEST_CASE("An estimate says if it is unchecked or from a sample, and stands beside a measurement") {
  estimate::KernelProfile kernel = sample_kernel("k", 4e-6);
  CHECK_THAT(unfolded(views::describe_profile({kernel})),
             ContainsSubstring("4.00 us estimated for the H100, usually within 20% Limiter"));
  kernel.estimate.is_measured = false;
  kernel.estimate.sampled_blocks = 32;
  kernel.measured = {"NVIDIA H200", 1.5e-3, 1.5e-3};
  CHECK_THAT(unfolded(views::describe_profile({kernel})),
             ContainsSubstring("not checked") && ContainsSubstring("a sample of 32 blocks") &&
                 ContainsSubstring("1.50 ms measured on the NVIDIA H200"));
}

TEST_CASE("The costliest kernel comes first, and instances of a template are told apart") {
  std::vector kernels{sample_kernel("sum", 1e-6), sample_kernel("sum", 3e-6)};
  kernels[0].full_name = "void sum<1>(float*)";
  kernels[1].full_name = "void sum<2>(float*)";
  CHECK_THAT(unfolded(views::describe_profile(kernels)),
             ContainsSubstring("3.00 us 75% 1 DRAM Throughput sum<2>(float*) 1.00 us 25%"));
}

}  // namespace course::test
