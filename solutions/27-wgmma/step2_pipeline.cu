// Step 2: TMA fills a ring of slices, and the tensor cores go from one to the next with no pause.
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "step1_multiply.cuh"
#include "tma.cuh"

constexpr int threads = 256;
constexpr int slots = 4;

// Slice i goes to slot i % slots, and completes phase i / slots of that slot's barrier.
struct Ring {
  Slice slices[slots];
  Barrier full[slots];
};

// Starts the copies of slice i. One thread calls it.
__device__ inline void request(Ring& ring, const CUtensorMap& a, const CUtensorMap& b, int top,
                               int left, int i) {
  Slice& slice = ring.slices[i % slots];
  Barrier& full = ring.full[i % slots];
  full.arrive_and_expect(sizeof(Slice));
  for (int p = 0; p < tile_rows / 64; ++p) load_panel(slice.a[p], a, top + 64 * p, i * depth, full);
  for (int p = 0; p < tile_cols / 64; ++p)
    load_panel(slice.b[p], b, i * depth, left + 64 * p, full);
}

__global__ void __launch_bounds__(threads)
    pipeline_kernel(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                    float* c, int m, int n, int k) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ Ring shared[];
  Ring& ring = shared[0];
  const int top = blockIdx.y * tile_rows;
  const int left = blockIdx.x * tile_cols;
  const int slices = (k + depth - 1) / depth;
  if (threadIdx.x == 0) {
    for (Barrier& full : ring.full) full.init(1);
  }
  __syncthreads();
  Sums sums;

  if (threadIdx.x == 0) {
    for (int i = 0; i < min(slots - 1, slices); ++i) request(ring, a, b, top, left, i);
  }
  for (int i = 0; i < slices; ++i) {
    ring.full[i % slots].wait(i / slots);
    start_multiply(ring.slices[i % slots], sums);
    wait_for_multiply<1>(sums);  // This warpgroup has finished with slice i - 1.
    __syncthreads();             // So has the other, and that slice's slot is free.
    const int next = i + slots - 1;
    if (threadIdx.x == 0 && next < slices) request(ring, a, b, top, left, next);
  }
  wait_for_multiply<0>(sums);

  store(sums, c, m, n, top, left);
#else
  __trap();
#endif
}

void matmul_pipeline(const half* a, const half* b, float* c, int m, int n, int k) {
  CUDA_CHECK(cudaFuncSetAttribute(pipeline_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  sizeof(Ring)));
  const dim3 blocks(tiles_in(n, tile_cols), tiles_in(m, tile_rows));
  pipeline_kernel<<<blocks, threads, sizeof(Ring)>>>(map_of(a, m, k), map_of(b, k, n), c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
