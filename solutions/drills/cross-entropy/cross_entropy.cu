// Drill cross-entropy: cross-entropy loss.
#include <cfloat>

#include "course/cuda_check.hpp"

constexpr int warps_per_block = 4;
constexpr unsigned all_lanes = 0xffffffff;

// The sum of exp(x) over some logits is `sum * exp(largest)`. Kept like this, it cannot overflow.
struct ExpSum {
  float largest;
  float sum;
};

__device__ ExpSum joined(ExpSum a, ExpSum b) {
  const float largest = fmaxf(a.largest, b.largest);
  return {largest, a.sum * __expf(a.largest - largest) + b.sum * __expf(b.largest - largest)};
}

// One warp takes one row.
__global__ void cross_entropy_kernel(const float* logits, const int* labels, float* losses,
                                     int rows, int classes) {
  const int row = blockIdx.x * warps_per_block + threadIdx.y;
  if (row >= rows) return;  // The whole warp leaves, or none of it.
  const float* const x = logits + static_cast<size_t>(row) * classes;

  ExpSum total{-FLT_MAX, 0.0f};  // With -INFINITY, a class that is ruled out would make a NaN.
  for (int c = threadIdx.x; c < classes; c += warpSize) total = joined(total, {x[c], 1.0f});
  for (int distance = 16; distance > 0; distance /= 2) {
    total = joined(total, {__shfl_down_sync(all_lanes, total.largest, distance),
                           __shfl_down_sync(all_lanes, total.sum, distance)});
  }
  if (threadIdx.x == 0) losses[row] = logf(total.sum) + (total.largest - x[labels[row]]);
}

void cross_entropy(const float* logits, const int* labels, float* losses, int rows, int classes) {
  const int blocks = (rows + warps_per_block - 1) / warps_per_block;
  cross_entropy_kernel<<<blocks, dim3(32, warps_per_block)>>>(logits, labels, losses, rows,
                                                              classes);
  CUDA_CHECK(cudaGetLastError());
}
