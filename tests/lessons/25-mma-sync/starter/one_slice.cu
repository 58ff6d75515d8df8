// The kernel of steps 2 and 3, which differ only in the layout of the slice. It is complete.
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "step3_swizzle.cuh"
#include "warp_tile.cuh"

template <typename Layout>
__global__ void __launch_bounds__(threads, 2)
    one_slice_kernel(const half* a, const half* b, float* c, int m, int n, int k) {
  __shared__ Slice<Layout> slice;
  WarpTile mine;
  for (int start = 0; start < k; start += depth) {
    request_a(slice, a, m, k, start);
    request_b(slice, b, k, n, start);
    wait_for_slices<0>();
#pragma unroll
    for (int i = 0; i < depth; i += 16) mine.multiply(load_factors(slice, i));
    __syncthreads();
  }
  mine.store_in(c, m, n);
}

template <typename Layout>
void launch(const half* a, const half* b, float* c, int m, int n, int k) {
  if (m == 0 || n == 0) return;
  const dim3 blocks(tiles_in(n, tile), tiles_in(m, tile));
  one_slice_kernel<Layout><<<blocks, threads>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}

void matmul_ldmatrix(const half* a, const half* b, float* c, int m, int n, int k) {
  launch<InOrder>(a, b, c, m, n, k);
}

void matmul_swizzled(const half* a, const half* b, float* c, int m, int n, int k) {
  launch<Swizzled>(a, b, c, m, n, k);
}
