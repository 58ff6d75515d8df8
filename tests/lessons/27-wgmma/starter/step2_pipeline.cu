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
  // TODO: Announce the bytes on the slot's barrier, and load the six panels.
}

__global__ void __launch_bounds__(threads)
    pipeline_kernel(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                    float* c, int m, int n, int k) {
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

  // TODO: Request the first slices. Then multiply each in turn, and refill the slots.

  store(sums, c, m, n, top, left);
}

void matmul_pipeline(const half* a, const half* b, float* c, int m, int n, int k) {
  CUDA_CHECK(cudaFuncSetAttribute(pipeline_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  sizeof(Ring)));
  const dim3 blocks(tiles_in(n, tile_cols), tiles_in(m, tile_rows));
  pipeline_kernel<<<blocks, threads, sizeof(Ring)>>>(map_of(a, m, k), map_of(b, k, n), c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
