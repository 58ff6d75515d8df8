// Drill rewrite-tensor-cores: a linear layer on tensor cores, from nothing.
#include <cuda_fp16.h>
#include <mma.h>

#include "course/cuda_check.hpp"

namespace wmma = nvcuda::wmma;

constexpr int tile = 64;   // A block works out tile x tile elements of y,
constexpr int slice = 16;  // from this many columns of x and w at a time.
constexpr int padded = slice + 8;
constexpr int threads_per_block = 128;  // 2 x 2 warps, each with 2 x 2 fragments

using Slice = __half[tile][padded];

// Each thread copies eight halves. Rows outside the matrix become 0.
__device__ void load_slice(Slice& to, const __half* matrix, int rows, int k, int top, int left) {
  const int r = threadIdx.x / 2;
  const int c = threadIdx.x % 2 * 8;
  float4 eight = {};
  if (top + r < rows) eight = *reinterpret_cast<const float4*>(&matrix[(top + r) * k + left + c]);
  *reinterpret_cast<float4*>(&to[r][c]) = eight;
}

__global__ void linear_kernel(const __half* x, const __half* w, float* y, int m, int n, int k) {
  __shared__ alignas(32) Slice xs;
  __shared__ alignas(32) Slice ws;
  const int top = blockIdx.y * tile;
  const int left = blockIdx.x * tile;
  const int warp_top = threadIdx.x / 64 * 32;
  const int warp_left = threadIdx.x / 32 % 2 * 32;

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2];
  for (auto& row : sums) {
    for (auto& sum : row) wmma::fill_fragment(sum, 0.0f);
  }
  for (int start = 0; start < k; start += slice) {
    load_slice(xs, x, m, k, top, start);
    load_slice(ws, w, n, k, left, start);
    __syncthreads();
    // A row of w is a column of the product's second matrix.
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a[2];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> b[2];
    for (int i = 0; i < 2; ++i) {
      wmma::load_matrix_sync(a[i], xs[warp_top + 16 * i], padded);
      wmma::load_matrix_sync(b[i], ws[warp_left + 16 * i], padded);
    }
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 2; ++j) wmma::mma_sync(sums[i][j], a[i], b[j], sums[i][j]);
    }
    __syncthreads();
  }

  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 2; ++j) {
      const size_t row = top + warp_top + 16 * i;
      const int column = left + warp_left + 16 * j;
      if (row >= m || column >= n) continue;
      wmma::store_matrix_sync(&y[row * n + column], sums[i][j], n, wmma::mem_row_major);
    }
  }
}

void linear_half(const __half* x, const __half* w, float* y, int m, int n, int k) {
  const dim3 blocks((n + tile - 1) / tile, (m + tile - 1) / tile);
  linear_kernel<<<blocks, threads_per_block>>>(x, w, y, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
