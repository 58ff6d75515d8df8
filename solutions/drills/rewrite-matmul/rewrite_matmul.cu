// Drill rewrite-matmul: a linear layer, from nothing.
#include "course/cuda_check.hpp"

constexpr int tile = 64;   // A block works out tile x tile elements of y,
constexpr int slice = 16;  // from this many columns of x and w at a time.
constexpr int threads_per_side = 16;
constexpr int per_thread = tile / threads_per_side;

// The padding puts the same column of neighbouring rows in different banks.
using Slice = float[tile][slice + 1];

// Whatever lies outside the matrix becomes 0, which adds nothing to a sum.
__device__ void load_slice(Slice& to, const float* matrix, int rows, int k, int top, int left) {
  const int column = left + threadIdx.x;
  for (int r = threadIdx.y; r < tile; r += threads_per_side) {
    const bool is_inside = top + r < rows && column < k;
    to[r][threadIdx.x] = is_inside ? matrix[(top + r) * k + column] : 0.0f;
  }
}

__global__ void linear_kernel(const float* x, const float* w, float* y, int m, int n, int k) {
  __shared__ Slice xs, ws;
  const int top = blockIdx.y * tile;
  const int left = blockIdx.x * tile;

  // A thread's rows and columns lie threads_per_side apart, so neighbours store side by side.
  float sums[per_thread][per_thread] = {};
  for (int start = 0; start < k; start += slice) {
    load_slice(xs, x, m, k, top, start);
    load_slice(ws, w, n, k, left, start);
    __syncthreads();
    for (int step = 0; step < slice; ++step) {
      for (int i = 0; i < per_thread; ++i) {
        for (int j = 0; j < per_thread; ++j) {
          sums[i][j] += xs[threadIdx.y + i * threads_per_side][step] *
                        ws[threadIdx.x + j * threads_per_side][step];
        }
      }
    }
    __syncthreads();
  }

  for (int i = 0; i < per_thread; ++i) {
    for (int j = 0; j < per_thread; ++j) {
      const int row = top + threadIdx.y + i * threads_per_side;
      const int column = left + threadIdx.x + j * threads_per_side;
      if (row < m && column < n) y[static_cast<size_t>(row) * n + column] = sums[i][j];
    }
  }
}

void linear(const float* x, const float* w, float* y, int m, int n, int k) {
  const dim3 blocks((n + tile - 1) / tile, (m + tile - 1) / tile);
  linear_kernel<<<blocks, dim3(threads_per_side, threads_per_side)>>>(x, w, y, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
