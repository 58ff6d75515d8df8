// Step 1's kernel: the threads fill a slice with ordinary stores, and wgmma multiplies it.
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "step1_multiply.cuh"

constexpr int threads = 256;

// Copies in the 64 x 64 elements at (top, left), swizzled. Those outside the matrix become zeros.
__device__ void fill(Panel& panel, const half* matrix, int rows, int cols, int top, int left) {
  const int piece = threadIdx.x % 8;
  const int col = left + piece * 8;
#pragma unroll
  for (int first = 0; first < 64; first += threads / 8) {
    const int row = first + threadIdx.x / 8;
    const auto* from = reinterpret_cast<const int4*>(matrix + (top + row) * cols + col);
    panel.pieces[row][piece ^ (row % 8)] = top + row < rows && col < cols ? *from : int4{};
  }
}

__global__ void __launch_bounds__(threads)
    warpgroups_kernel(const half* a, const half* b, float* c, int m, int n, int k) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  __shared__ Slice slice;
  const int top = blockIdx.y * tile_rows;
  const int left = blockIdx.x * tile_cols;
  Sums sums;
  for (int start = 0; start < k; start += depth) {
    for (int i = 0; i < tile_rows / 64; ++i) fill(slice.a[i], a, m, k, top + 64 * i, start);
    for (int i = 0; i < tile_cols / 64; ++i) fill(slice.b[i], b, k, n, start, left + 64 * i);

    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();  // Every thread has stored its pieces, and has fenced them.
    start_multiply(slice, sums);
    wait_for_multiply<0>(sums);
    __syncthreads();  // Both warpgroups have finished with the slice.
  }
  store(sums, c, m, n, top, left);
#else
  __trap();
#endif
}

void matmul_warpgroups(const half* a, const half* b, float* c, int m, int n, int k) {
  const dim3 blocks(tiles_in(n, tile_cols), tiles_in(m, tile_rows));
  warpgroups_kernel<<<blocks, threads>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
