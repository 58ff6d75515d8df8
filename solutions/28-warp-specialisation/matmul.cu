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
constexpr int cluster_blocks = 2;  // Their tiles lie below each other, and need the same part of b.

// A block numbers its slices from 0, through all its tiles. Slice i goes to slot i % slots, and
// belongs to phase i / slots of both of that slot's barriers.
struct Shared {
  Slice slices[slots];
  Outbox outboxes[consumer_warps];
  Barrier full[slots];   // The slice has arrived.
  Barrier empty[slots];  // Every consumer warp of the cluster has finished with it.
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
      full.arrive_and_expect(sizeof(Slice));  // That includes what the other block sends.
      for (int p = 0; p < 2; ++p) load_panel(slice.a[p], a, top + 64 * p, start, full);
      for (int j = 0; j < 2; ++j) {
        const int p = 2 * rank_in_cluster() + j;
        multicast_panel(slice.b[p], b, start, left + 64 * p, full, 0b11);
      }
    }
  }
}

// Tells both producers that this warp has finished with slice i.
__device__ inline void release(Shared& shared, unsigned i) {
  const unsigned lane = threadIdx.x % 32;
  if (lane < cluster_blocks) shared.empty[i % slots].arrive_in_block(lane);
}

__device__ inline void consume(Shared& shared, const CUtensorMap& c, Tiles tiles, int k) {
  Outbox& outbox = shared.outboxes[threadIdx.x / 32];
  Sums previous;  // Boxes 2 to 7 of the last tile wait here.
  Corner corner = {};
  unsigned i = 0;
  for (unsigned tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    Sums sums;
    int start = 0;
    const auto multiply_up_to = [&](int end) {
#pragma unroll 1
      for (; start < end; start += depth, ++i) {
        shared.full[i % slots].wait(i / slots);
        start_multiply(shared.slices[i % slots], sums);
        wait_for_multiply<1>(sums);
        if (start > 0) release(shared, i - 1);
      }
    };
#pragma unroll
    for (int box = 2; box < boxes_in_tile; ++box) {
      multiply_up_to(min(k, (box - 1) * 4 * depth));
      if (tile != blockIdx.x) outbox.send(previous, box, c, corner.top, corner.left);
    }
    multiply_up_to(k);
    wait_for_multiply<0>(sums);
    release(shared, i - 1);

    corner = tiles.corner(tile);
    outbox.send(sums, 0, c, corner.top, corner.left);
    outbox.send(sums, 1, c, corner.top, corner.left);
    previous = sums;
  }
#pragma unroll
  for (int box = 2; box < boxes_in_tile; ++box) {
    outbox.send(previous, box, c, corner.top, corner.left);
  }
  outbox.drain();
}

__global__ void __cluster_dims__(cluster_blocks) __launch_bounds__(threads, 1)
    matmul_kernel(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                  const __grid_constant__ CUtensorMap c, Tiles tiles, int k) {
  extern __shared__ Shared memory[];
  Shared& shared = memory[0];
  if (threadIdx.x == 0) {
    for (Barrier& full : shared.full) full.init(1);
    for (Barrier& empty : shared.empty) empty.init(cluster_blocks * consumer_warps);
  }
  sync_cluster();  // The other block's barriers are ready too.

  if (threadIdx.x < consumers) {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    consume(shared, c, tiles, k);
  } else {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    if (threadIdx.x == consumers) produce(shared, a, b, tiles, k);
  }
  sync_cluster();  // The other block has stopped using this one's barriers.
}

void matmul(const half* a, const half* b, float* c, int m, int n, int k) {
  int device = 0;
  int multiprocessors = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  // Both blocks of a cluster need a tile, even if the lower one lies outside c.
  const Tiles tiles{tiles_in(m, cluster_blocks * tile_rows) * cluster_blocks,
                    tiles_in(n, tile_cols)};
  const int blocks = min(tiles.count(), multiprocessors / cluster_blocks * cluster_blocks);

  CUDA_CHECK(cudaFuncSetAttribute(matmul_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  sizeof(Shared)));
  matmul_kernel<<<blocks, threads, sizeof(Shared)>>>(map_of(a, m, k), map_of(b, k, n),
                                                     map_of(c, m, n, box_rows), tiles, k);
  CUDA_CHECK(cudaGetLastError());
}
