// Step 1: one warp for each 16 x 8 piece of c, and each lane loads its own elements.
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "step1_mma.cuh"

// This lane's part of the 16 x 16 elements of a that start at `corner`.
__device__ FragmentA gather_a(const half* corner, int stride) {
  FragmentA fragment = {};

  // TODO: Load this lane's four pairs. The halves of a pair are neighbours in a row.

  return fragment;
}

// This lane's part of the 16 x 8 elements of b that start at `corner`.
__device__ FragmentB gather_b(const half* corner, int stride) {
  FragmentB fragment = {};

  // TODO: Load this lane's two pairs. The halves of a pair are neighbours in a column.

  return fragment;
}

// A block is four warps side by side, and threadIdx.y says which warp this is.
__global__ void lanes_kernel(const half* a, const half* b, float* c, int n, int k) {
  const int row = blockIdx.y * 16;
  const int col = (blockIdx.x * 4 + threadIdx.y) * 8;
  if (col >= n) return;  // The whole warp leaves, or none of it.

  Accumulator sum;
  for (int i = 0; i < k; i += 16) {
    mma(sum, gather_a(a + row * k + i, k), gather_b(b + i * n + col, n));
  }
  store(sum, c + row * n + col, n);
}

void matmul_lanes(const half* a, const half* b, float* c, int m, int n, int k) {
  if (m == 0 || n == 0) return;
  const dim3 blocks(tiles_in(n, 32), m / 16);
  lanes_kernel<<<blocks, dim3(32, 4)>>>(a, b, c, n, k);
  CUDA_CHECK(cudaGetLastError());
}
