// Step 1: a warp for each row, which it goes through three times.
#include <cfloat>

#include "course/cuda_check.hpp"
#include "softmax.hpp"
#include "step1_all_reduce.cuh"

constexpr int rows_per_block = 4;

__global__ void warp_kernel(const float* in, float* out, int rows, int cols) {
  const int row = blockIdx.x * rows_per_block + threadIdx.y;
  if (row >= rows) return;  // A whole warp leaves, so no shuffle misses a lane.
  in += static_cast<size_t>(row) * cols;
  out += static_cast<size_t>(row) * cols;

  // TODO: `in` and `out` now point to this warp's row, and threadIdx.x is the lane. Find the row's
  //       largest score, then the sum of the exponentials, and then write the results.
}

void softmax_warp(const float* in, float* out, int rows, int cols, cudaStream_t stream) {
  if (rows == 0) return;
  const int blocks = (rows + rows_per_block - 1) / rows_per_block;
  warp_kernel<<<blocks, dim3(32, rows_per_block), 0, stream>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}
