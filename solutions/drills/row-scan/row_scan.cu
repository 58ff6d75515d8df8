// Drill row-scan: running sums of each row.
#include "course/cuda_check.hpp"

constexpr int warps_per_block = 8;
constexpr unsigned all_lanes = 0xffffffff;

// A warp goes along its row, 32 columns at a time.
__global__ void row_scan_kernel(const int* in, int* out, int rows, int columns) {
  const int row = blockIdx.x * warps_per_block + threadIdx.y;
  if (row >= rows) return;  // The whole warp leaves, or none of it.
  const size_t start = static_cast<size_t>(row) * columns;
  const int lane = threadIdx.x;

  int so_far = 0;
  for (int first = 0; first < columns; first += 32) {
    const int column = first + lane;
    int sum = column < columns ? in[start + column] : 0;
    for (int distance = 1; distance < 32; distance *= 2) {
      const int earlier = __shfl_up_sync(all_lanes, sum, distance);
      if (lane >= distance) sum += earlier;
    }
    if (column < columns) out[start + column] = so_far + sum;
    so_far += __shfl_sync(all_lanes, sum, 31);
  }
}

void row_scan(const int* in, int* out, int rows, int columns) {
  const int blocks = (rows + warps_per_block - 1) / warps_per_block;
  row_scan_kernel<<<blocks, dim3(32, warps_per_block)>>>(in, out, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}
