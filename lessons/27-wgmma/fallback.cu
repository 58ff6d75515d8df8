// The product for GPUs that have no wgmma. It is lesson 17's first kernel, which compiles quickly.
// A real program would put lesson 25's last kernel here.
#include <mma.h>

#include "course/cuda_check.hpp"
#include "matmul.hpp"

namespace wmma = nvcuda::wmma;

__global__ void fallback_kernel(const half* a, const half* b, float* c, int m, int n, int k) {
  const int row = (blockIdx.y * 2 + threadIdx.z) * 16;
  const int col = (blockIdx.x * 2 + threadIdx.y) * 16;
  if (row >= m || col >= n) return;

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_fragment;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b_fragment;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(a_fragment, a + row * k + i, k);
    wmma::load_matrix_sync(b_fragment, b + i * n + col, n);
    wmma::mma_sync(sum, a_fragment, b_fragment, sum);
  }
  wmma::store_matrix_sync(c + row * n + col, sum, n, wmma::mem_row_major);
}

void matmul_fallback(const half* a, const half* b, float* c, int m, int n, int k) {
  const dim3 blocks(tiles_in(n, 32), tiles_in(m, 32));
  fallback_kernel<<<blocks, dim3(32, 2, 2)>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
