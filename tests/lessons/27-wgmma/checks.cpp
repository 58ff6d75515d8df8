#include "matmul.hpp"
#include "wgmma_marks.hpp"

using namespace course::grading;

namespace {

void require_any_shape(Product<half> multiply) {
  const Shape shape = GENERATE(Shape{128, 256, 64}, Shape{16, 16, 16}, Shape{144, 272, 80},
                               Shape{80, 112, 192}, Shape{128, 48, 592}, largest_output, largest);
  require_shape(multiply, shape);
}

// ptxas makes up for a missing fence, so neither the SASS nor the sums show it.
void require_wgmma_fence(const Cost& cost) {
  for (const Call& call : cost.run.launches()) {
    const auto ptx = listing_of(call.launch->symbol, "compute_90a");
    const auto products = ptx.find("wgmma.mma_async");
    if (products.empty()) continue;
    const auto first = std::ranges::find_if(ptx.instructions, [](const auto& instruction) {
      return instruction.is("wgmma.fence") || instruction.is("wgmma.mma_async");
    });
    REQUIRE_OR_SAY(first->is("wgmma.fence"),
                   "The kernel's PTX has no wgmma.fence before its first wgmma, so its sums are "
                   "undefined.\n{}\nMake that "
                   "fence before the first wgmma of each slice.",
                   at_instruction(products.front(), "needs it"));
  }
}

bool is_hopper() {
  cudaDeviceProp gpu{};
  return cudaGetDeviceProperties(&gpu, 0) == cudaSuccess && gpu.major == 9;
}

}  // namespace

TEST_CASE_METHOD(Check, "matmul_warpgroups is within tolerance", "[warpgroups][step:1][gpu]") {
  require_any_shape(matmul_warpgroups);
}

TEST_CASE_METHOD(Check, "wgmma does the arithmetic", "[wgmma][step:1]") {
  const Cost cost = require_product(matmul_warpgroups, marked_long);
  require_wgmma(cost);
  require_wgmma_fence(cost);
  require_all_multiprocessors(matmul_warpgroups);
}

TEST_CASE_METHOD(Check, "matmul_pipeline is within tolerance", "[pipeline][step:2][gpu]") {
  require_any_shape(matmul_pipeline);
}

TEST_CASE_METHOD(Check, "the tensor cores go from slice to slice", "[overlap][step:2]") {
  require_wgmma_pipeline(require_product(matmul_pipeline, marked_long));
  require_all_multiprocessors(matmul_pipeline);
}

TEST_CASE_METHOD(Check, "embeds sm_90a and sm_80, and the PTX of both", "[architectures][step:3]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_90a", "compute_90a", "sm_80", "compute_80"}));
}

TEST_CASE_METHOD(
    Check, "matmul works on every GPU, and uses wgmma on Hopper",
    "[portable][step:3][any-gpu][on:sm_80][on:sm_89][on:sm_100][on:sm_120][on:sm_90]") {
  const Cost cost = require_product(matmul, {.m = 48, .n = 80, .k = 32});
  if (on_gpu() || !is_hopper()) return;
  REQUIRE_OR_SAY(cost.total.wgmmas > 0 && cost.total.bulk_load_bytes > 0,
                 "On compute capability 9.0, matmul does not use wgmma and the TMA. Call "
                 "matmul_pipeline there.");
}
