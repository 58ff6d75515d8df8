// Step 3: each block goes down a column of tiles, and loads the next ones while it turns one.
#include "course/cuda_check.hpp"
#include "step1_map.hpp"
#include "step2_turn.cuh"
#include "tma.cuh"
#include "transpose.hpp"

constexpr int tiles_per_block = 4;
constexpr int stages = 2;

struct Storage {
  Tile tiles[stages];
  Turned turned[2];
  Barrier full[stages];
};

__global__ void pipeline_kernel(const __grid_constant__ CUtensorMap in,
                                const __grid_constant__ CUtensorMap out) {
  extern __shared__ Storage storage[];
  Tile* const tiles = storage->tiles;
  Turned* const turned = storage->turned;
  Barrier* const full = storage->full;
  const int top = blockIdx.x * tiles_per_block * tile_size;  // Of the block's tile 0
  const int left = blockIdx.y * tile_size;

  // TODO: Initialize the barriers, and start to load a tile into each stage.

  // TODO: For each tile: wait for it, turn it, store it, and refill its stage.
}

void transpose_pipeline(const float* in, float* out, int rows, int cols) {
  if (rows == 0 || cols == 0) return;
  CUDA_CHECK(cudaFuncSetAttribute(pipeline_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  sizeof(Storage)));
  const dim3 blocks(tiles_in(rows, tiles_per_block * tile_size), tiles_in(cols, tile_size));
  pipeline_kernel<<<blocks, threads_per_block, sizeof(Storage)>>>(
      map_of(in, rows, cols, tile_size, panel_cols, panel_swizzle),
      map_of(out, cols, rows, tile_size, tile_size, CU_TENSOR_MAP_SWIZZLE_NONE));
  CUDA_CHECK(cudaGetLastError());
}
