// Drill sparse-matvec: a sparse matrix times a vector.
#include "course/cuda_check.hpp"

constexpr int warps_per_block = 8;

// One warp takes one row, so that it loads neighbouring entries together.
__global__ void sparse_matvec_kernel(const int* row_starts, const int* columns, const float* values,
                                     int rows, const float* x, float* y) {
  const int row = blockIdx.x * warps_per_block + threadIdx.y;
  if (row >= rows) return;  // The whole warp leaves, or none of it.
  const int end = row_starts[row + 1];

  float sum = 0.0f;
  for (int entry = row_starts[row] + threadIdx.x; entry < end; entry += warpSize) {
    sum += values[entry] * x[columns[entry]];
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  if (threadIdx.x == 0) y[row] = sum;
}

void sparse_matvec(const int* row_starts, const int* columns, const float* values, int rows,
                   int /*entries*/, const float* x, float* y) {
  const int blocks = (rows + warps_per_block - 1) / warps_per_block;
  sparse_matvec_kernel<<<blocks, dim3(32, warps_per_block)>>>(row_starts, columns, values, rows, x,
                                                              y);
  CUDA_CHECK(cudaGetLastError());
}
