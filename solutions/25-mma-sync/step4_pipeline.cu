// Step 4: slices are on their way to shared memory, and fragments on their way to registers.
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "step3_swizzle.cuh"
#include "warp_tile.cuh"

constexpr int slice_count = 3;

__global__ void __launch_bounds__(threads, 2)
    pipeline_kernel(const half* a, const half* b, float* c, int m, int n, int k) {
  extern __shared__ Slice<Swizzled> slices[];  // There are slice_count of them.
  WarpTile mine;
  for (int i = 0; i < 2; ++i) {
    request_a(slices[i], a, m, k, i * depth);
    request_b(slices[i], b, k, n, i * depth);
  }
  int current = 0;

  wait_for_slices<1>();
  Factors factors = load_factors(slices[0], 0);
  for (int start = 0; start < k; start += depth) {
    auto& spare = slices[(current + 2) % slice_count];
#pragma unroll
    for (int i = 16; i <= depth; i += 16) {
      if (i == depth) {  // This slice's last factors are in registers, so change to the next.
        wait_for_slices<1>();
        current = (current + 1) % slice_count;
      }
      const Factors next = load_factors(slices[current], i % depth);
      if (i == 16) request_a(spare, a, m, k, start + 2 * depth);
      if (i == 48) request_b(spare, b, k, n, start + 2 * depth);
      mine.multiply(factors);
      factors = next;
    }
  }

  mine.store_in(c, m, n);
}

void matmul_pipeline(const half* a, const half* b, float* c, int m, int n, int k) {
  if (m == 0 || n == 0) return;
  constexpr int bytes = slice_count * sizeof(Slice<Swizzled>);
  CUDA_CHECK(
      cudaFuncSetAttribute(pipeline_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  const dim3 blocks(tiles_in(n, tile), tiles_in(m, tile));
  pipeline_kernel<<<blocks, threads, bytes>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
