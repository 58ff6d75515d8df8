// Step 5 with a grid of fixed size: each block goes from tile to tile.
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "step4_slices.cuh"

constexpr int blocks = 164;

__global__ void __launch_bounds__(threads, 2)
    prefetch_kernel(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ Slice slice;
  const int across = (n + tile - 1) / tile;
  for (int t = blockIdx.x; t < across * ((m + tile - 1) / tile); t += gridDim.x) {
    const int top = t / across * tile;
    const int left = t % across * tile;
    const auto fetch_part = [&](int start) {
      return Part{load_four(a, m, k, top + part_row(depth), start + part_col(depth)),
                  load_four(b, k, n, start + part_row(tile), left + part_col(tile))};
    };
    float sums[each][each] = {};
    Part next = fetch_part(0);
    for (int start = 0; start < k; start += depth) {
      stash(next, slice);
      __syncthreads();
      next = fetch_part(start + depth);
      multiply(slice, sums);
      __syncthreads();
    }
#pragma unroll
    for (int r = 0; r < each; ++r) {
      for (int s = 0; s < each; s += 4) {
        const float4 four = {sums[r][s], sums[r][s + 1], sums[r][s + 2], sums[r][s + 3]};
        store_four(c, m, n, top + owned(threadIdx.y, r), left + owned(threadIdx.x, s), four);
      }
    }
  }
}

void matmul_prefetch(const float* a, const float* b, float* c, int m, int n, int k) {
  prefetch_kernel<<<blocks, dim3(side, side)>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
