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

  // TODO: Load both panels of the tile at (top, left) of `in`, and wait for them.

  turn(tile, turned);

  // TODO: Store `turned` at its place in `out`.
}

void transpose_tiles(const float* in, float* out, int rows, int cols) {
  if (rows == 0 || cols == 0) return;
  const dim3 blocks(tiles_in(rows, tile_size), tiles_in(cols, tile_size));
  tiles_kernel<<<blocks, threads_per_block>>>(
      map_of(in, rows, cols, tile_size, panel_cols, panel_swizzle),
      map_of(out, cols, rows, tile_size, tile_size, CU_TENSOR_MAP_SWIZZLE_NONE));
  CUDA_CHECK(cudaGetLastError());
}
