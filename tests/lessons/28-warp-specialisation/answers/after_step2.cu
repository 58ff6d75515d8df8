// A matrix product that keeps Hopper's tensor cores busy from the first slice to the last.
#include "boxes.cuh"
#include "cluster.cuh"
#include "course/cuda_check.hpp"
#include "matmul.hpp"
#include "multiply.cuh"
#include "tma.cuh"

constexpr int consumers = 256;            // Two warpgroups multiply,
constexpr int threads = consumers + 128;  // and one thread of a third loads for them.
constexpr int consumer_warps = consumers / 32;
constexpr int slots = 4;

// A block numbers its slices from 0, through all its tiles. Slice i goes to slot i % slots, and
// belongs to phase i / slots of both of that slot's barriers.
struct Shared {
  Slice slices[slots];
  Barrier full[slots];   // The slice has arrived.
  Barrier empty[slots];  // Every consumer warp has finished with it.
};

struct Corner {
  int top, left;
};

// The tiles of c, numbered down each column of a band of 16 rows, and then band by band.
struct Tiles {
  unsigned rows, cols;

  __host__ __device__ unsigned count() const { return rows * cols; }

  __device__ Corner corner(unsigned tile) const {
    constexpr unsigned band = 16;
    const unsigned first_row = tile / (band * cols) * band;
    const unsigned height = min(band, rows - first_row);  // The last band may be short.
    const unsigned in_band = tile - first_row * cols;
    const int row = first_row + in_band % height;
    const int col = in_band / height;
    return {row * tile_rows, col * tile_cols};
  }
};

__device__ inline void produce(Shared& shared, const CUtensorMap& a, const CUtensorMap& b,
                               Tiles tiles, int k) {
  unsigned i = 0;
  for (unsigned tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    const auto [top, left] = tiles.corner(tile);
    for (int start = 0; start < k; start += depth, ++i) {
      if (i >= slots) shared.empty[i % slots].wait(i / slots - 1);
      Slice& slice = shared.slices[i % slots];
      Barrier& full = shared.full[i % slots];
      full.arrive_and_expect(sizeof(Slice));
      for (int p = 0; p < 2; ++p) load_panel(slice.a[p], a, top + 64 * p, start, full);
      for (int p = 0; p < 4; ++p) load_panel(slice.b[p], b, start, left + 64 * p, full);
    }
  }
}

// Tells the producer that this warp has finished with slice i.
__device__ inline void release(Shared& shared, unsigned i) {
  if (threadIdx.x % 32 == 0) shared.empty[i % slots].arrive();
}

__device__ inline void consume(Shared& shared, float* c, Tiles tiles, int m, int n, int k) {
  unsigned i = 0;
  for (unsigned tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    Sums sums;
    for (int start = 0; start < k; start += depth, ++i) {
      shared.full[i % slots].wait(i / slots);
      start_multiply(shared.slices[i % slots], sums);
      wait_for_multiply<1>(sums);
      if (start > 0) release(shared, i - 1);
    }
    wait_for_multiply<0>(sums);
    release(shared, i - 1);
    const auto [top, left] = tiles.corner(tile);
    store(sums, c, m, n, top, left);
  }
}

__global__ void __launch_bounds__(threads, 1)
    matmul_kernel(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                  float* c, Tiles tiles, int m, int n, int k) {
  extern __shared__ Shared memory[];
  Shared& shared = memory[0];
  if (threadIdx.x == 0) {
    for (Barrier& full : shared.full) full.init(1);
    for (Barrier& empty : shared.empty) empty.init(consumer_warps);
  }
  __syncthreads();

  if (threadIdx.x < consumers) {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    consume(shared, c, tiles, m, n, k);
  } else {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    if (threadIdx.x == consumers) produce(shared, a, b, tiles, k);
  }
}

void matmul(const half* a, const half* b, float* c, int m, int n, int k) {
  int device = 0;
  int multiprocessors = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  const Tiles tiles{tiles_in(m, tile_rows), tiles_in(n, tile_cols)};
  const int blocks = min(tiles.count(), multiprocessors);

  CUDA_CHECK(cudaFuncSetAttribute(matmul_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  sizeof(Shared)));
  matmul_kernel<<<blocks, threads, sizeof(Shared)>>>(map_of(a, m, k), map_of(b, k, n), c, tiles, m,
                                                     n, k);
  CUDA_CHECK(cudaGetLastError());
}
