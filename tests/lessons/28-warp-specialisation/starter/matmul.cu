// A matrix product that keeps Hopper's tensor cores busy from the first slice to the last.
#include "boxes.cuh"
#include "cluster.cuh"
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "multiply.cuh"
#include "tma.cuh"

// TODO: Step 1 adds a warpgroup for the producer.
constexpr int threads = 256;
constexpr int slots = 4;

// TODO: Step 1 adds an `empty` barrier for each slot, and step 4 an Outbox for each consumer warp.
struct Shared {
  Slice slices[slots];
  Barrier full[slots];  // The slice has arrived.
};

struct Corner {
  int top, left;
};

struct Tiles {
  unsigned rows, cols;

  __host__ __device__ unsigned count() const { return rows * cols; }

  __device__ Corner corner(unsigned tile) const {
    // TODO: Step 2 numbers the tiles in bands, in place of row by row.
    const int row = tile / cols;
    const int col = tile % cols;
    return {row * tile_rows, col * tile_cols};
  }
};

// TODO: Step 1 turns this into the producer's loop. Step 3 shares b with the cluster.
__device__ inline void request(Shared& shared, const CUtensorMap& a, const CUtensorMap& b, int top,
                               int left, int i) {
  Slice& slice = shared.slices[i % slots];
  Barrier& full = shared.full[i % slots];
  full.arrive_and_expect(sizeof(Slice));
  for (int p = 0; p < 2; ++p) load_panel(slice.a[p], a, top + 64 * p, i * depth, full);
  for (int p = 0; p < 4; ++p) load_panel(slice.b[p], b, i * depth, left + 64 * p, full);
}

// TODO: This is lesson 27's kernel, and it works. Change it one step at a time.
__global__ void __launch_bounds__(threads, 1)
    matmul_kernel(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                  float* c, Tiles tiles, int m, int n, int k) {
  extern __shared__ Shared memory[];
  Shared& shared = memory[0];
  if (threadIdx.x == 0) {
    for (Barrier& full : shared.full) full.init(1);
  }
  __syncthreads();
  const auto [top, left] = tiles.corner(blockIdx.x);
  const int slices = (k + depth - 1) / depth;
  if (threadIdx.x == 0) {
    for (int i = 0; i < min(slots - 1, slices); ++i) request(shared, a, b, top, left, i);
  }
  Sums sums;
  for (int i = 0; i < slices; ++i) {
    shared.full[i % slots].wait(i / slots);
    start_multiply(shared.slices[i % slots], sums);
    wait_for_multiply<1>(sums);
    __syncthreads();
    const int next = i + slots - 1;
    if (threadIdx.x == 0 && next < slices) request(shared, a, b, top, left, next);
  }
  wait_for_multiply<0>(sums);
  store(sums, c, m, n, top, left);
}

void matmul(const half* a, const half* b, float* c, int m, int n, int k) {
  // TODO: Step 2 launches one block for each multiprocessor, and step 3 whole clusters.
  const Tiles tiles{tiles_in(m, tile_rows), tiles_in(n, tile_cols)};
  const int blocks = tiles.count();

  CUDA_CHECK(cudaFuncSetAttribute(matmul_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  sizeof(Shared)));
  // TODO: Step 4 passes a tensor map of c.
  matmul_kernel<<<blocks, threads, sizeof(Shared)>>>(map_of(a, m, k), map_of(b, k, n), c, tiles, m,
                                                     n, k);
  CUDA_CHECK(cudaGetLastError());
}
