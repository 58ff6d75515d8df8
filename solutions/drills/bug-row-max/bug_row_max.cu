// Drill bug-row-max: find the bugs in a maximum by warps.
#include <cfloat>
#include <cmath>

#include "course/cuda_check.hpp"

constexpr int warps_per_block = 8;
constexpr unsigned all_lanes = 0xffffffff;

// One warp takes one row.
__global__ void row_max_kernel(const float* in, float* out, int rows, int columns) {
  const int row = blockIdx.x * warps_per_block + threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  if (row >= rows) return;
  const float* const values = in + static_cast<size_t>(row) * columns;

  float largest = -INFINITY;
  for (int column = lane; column < columns; column += 32) {
    largest = fmaxf(largest, values[column]);
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    largest = fmaxf(largest, __shfl_down_sync(all_lanes, largest, distance));
  }
  if (lane == 0) out[row] = largest;
}

void row_max(const float* in, float* out, int rows, int columns) {
  const int blocks = (rows + warps_per_block - 1) / warps_per_block;
  row_max_kernel<<<blocks, 32 * warps_per_block>>>(in, out, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}
