// The solution of lesson 28, which the model of clusters and of warps with roles was developed on.
#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdlib>

#include "timing.cuh"

namespace lesson {
#include "matmul.cu"
}

void cases() {
  const Words halves = floats(8 * mega), sums = floats(16 * mega);
  call("28/256", lesson::matmul, halves, halves, sums, 4096, 4096, 256);
  call("28/512", lesson::matmul, halves, halves, sums, 2048, 2048, 512);
  call("28/4096", lesson::matmul, halves, halves, sums, 1024, 1024, 4096);
}
