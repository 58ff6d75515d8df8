// Step 1: each block loads one tile, turns it, and stores it.
#include "course/cuda_check.hpp"
#include "step1_map.hpp"
#include "step2_turn.cuh"
#include "tma.cuh"
#include "transpose.hpp"

__global__ void tiles_kernel(const __grid_constant__ CUtensorMap in,
                             const __grid_constant__ CUtensorMap out) {
  __shared__ Tile tile;
  __shared__ Turned turned;
  __shared__ Barrier full;
  const int top = blockIdx.x * tile_size;
  const int left = blockIdx.y * tile_size;

  if (threadIdx.x == 0) {
    full.init(1);
    full.arrive_and_expect(sizeof(Tile));
    load_box(&tile.panels[0], in, top, left, full);
    load_box(&tile.panels[1], in, top, left + panel_cols, full);
  }
  __syncthreads();
  full.wait(0);

  turn(tile, turned);

  fence_for_bulk_copies();
  __syncthreads();
  if (threadIdx.x == 0) {
    store_box(&turned, out, left, top);
    commit_stores();
    wait_for_stores_to_read();
  }
}

void transpose_tiles(const float* in, float* out, int rows, int cols) {
  if (rows == 0 || cols == 0) return;
  const dim3 blocks(tiles_in(rows, tile_size), tiles_in(cols, tile_size));
  tiles_kernel<<<blocks, threads_per_block>>>(
      map_of(in, rows, cols, tile_size, panel_cols, panel_swizzle),
      map_of(out, cols, rows, tile_size, tile_size, CU_TENSOR_MAP_SWIZZLE_NONE));
  CUDA_CHECK(cudaGetLastError());
}
