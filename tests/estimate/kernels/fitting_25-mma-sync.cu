// The solution of lesson 25, which the model of mma and ldmatrix was developed on.
#include <cuda_fp16.h>

#include "timing.cuh"

namespace lesson {
#include "step4_pipeline.cu"
}

void cases() {
  const Words halves = floats(8 * mega), sums = floats(4 * mega);
  call("25/512", lesson::matmul_pipeline, halves, halves, sums, 2048, 2048, 512);
  call("25/4096", lesson::matmul_pipeline, halves, halves, sums, 1024, 1024, 4096);
}
