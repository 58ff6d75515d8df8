// A block's tile of c, its slices of a and b, and where each thread's sums belong.
#pragma once

#include <cuda_fp16.h>

#include "wgmma.cuh"

constexpr int tile_rows = 128;  // Two warpgroups, with 64 rows each
constexpr int tile_cols = 256;
constexpr int depth = 64;  // A block goes along k in slices of this many.

// 64 x 64 halves. A row is 128 bytes, and its piece p of 16 bytes is kept at place p ^ (row % 8).
struct alignas(1024) Panel {
  int4 pieces[64][8];
};

struct Slice {
  Panel a[tile_rows / 64];  // Below each other
  Panel b[tile_cols / 64];  // Side by side
};

// The 32-bit address by which PTX knows a place in shared memory.
__device__ inline unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

// Stores a thread's sums in the tile that starts at (top, left). Each of the eight warps has 16
// rows, and holds each 8 columns of them as an accumulator of mma.sync does.
__device__ inline void store(const Sums& sums, float* c, int m, int n, int top, int left) {
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int row = top + warp * 16 + lane / 4;
#pragma unroll
  for (int s = 0; s < tile_cols / 8; ++s) {
    const int col = left + s * 8 + lane % 4 * 2;
    if (row >= m || col >= n) continue;
    const float* four = &sums.values[4 * s];
    *reinterpret_cast<float2*>(c + row * n + col) = make_float2(four[0], four[1]);
    *reinterpret_cast<float2*>(c + (row + 8) * n + col) = make_float2(four[2], four[3]);
  }
}
