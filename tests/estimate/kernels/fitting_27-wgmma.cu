// The solution of lesson 27, which the model of wgmma was developed on.
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "step1_multiply.cuh"
#include "timing.cuh"
#include "tma.cuh"

// Both steps define the same names.
namespace first_step {
#include "step1_warpgroups.cu"
}
namespace second_step {
#include "step2_pipeline.cu"
}

void cases() {
  const Words halves = floats(8 * mega), sums = floats(4 * mega);
  call("27/warpgroups", first_step::matmul_warpgroups, halves, halves, sums, 2048, 2048, 512);
  call("27/pipeline/512", second_step::matmul_pipeline, halves, halves, sums, 2048, 2048, 512);
  call("27/pipeline/4096", second_step::matmul_pipeline, halves, halves, sums, 1024, 1024, 4096);
}
