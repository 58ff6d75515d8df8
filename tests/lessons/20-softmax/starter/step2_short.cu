// Step 2: a short row is read once, and stays in the registers of its warp.
#include <cfloat>

#include "course/cuda_check.hpp"
#include "softmax.hpp"
#include "step1_all_reduce.cuh"

constexpr int rows_per_block = 4;

// For rows of at most 32 * per_lane columns.
template <int per_lane>
__global__ void short_kernel(const float* in, float* out, int rows, int cols) {
  // TODO: Find the warp's row as in step 1. Let each lane load its per_lane scores into an array,
  //       and take the softmax from there.
}

void softmax_short(const float* in, float* out, int rows, int cols, cudaStream_t stream) {
  if (rows == 0) return;
  auto kernel = short_kernel<64>;
  // TODO: For narrower rows, choose a kernel with a shorter array.

  const int blocks = (rows + rows_per_block - 1) / rows_per_block;
  kernel<<<blocks, dim3(32, rows_per_block), 0, stream>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}
