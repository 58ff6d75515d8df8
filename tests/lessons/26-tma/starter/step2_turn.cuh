// Step 2: exchange the rows and columns of a tile, with no bank conflicts.
#pragma once

#include <cuda.h>

#include "tile.cuh"

// TODO: Have the panels swizzled as they are loaded.
constexpr CUtensorMapSwizzle panel_swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;

// Columns 4 * piece to 4 * piece + 3 of a row.
__device__ inline float4 piece_of(const Panel& panel, int row, int piece) {
  // TODO: Take the piece from where the swizzle has put it.
  return panel.pieces[row][piece];
}

// All threads call this. The lanes of a warp take the same piece of 32 rows.
__device__ inline void turn(const Tile& tile, Turned& turned) {
  const int row = threadIdx.x % tile_size;
#pragma unroll
  for (int i = 0; i < tile_size / 4; i += threads_per_block / tile_size) {
    const int col = 4 * (i + threadIdx.x / tile_size);
    const float4 four = piece_of(tile.panels[col / panel_cols], row, col % panel_cols / 4);
    turned.values[col][row] = four.x;
    turned.values[col + 1][row] = four.y;
    turned.values[col + 2][row] = four.z;
    turned.values[col + 3][row] = four.w;
  }
}
