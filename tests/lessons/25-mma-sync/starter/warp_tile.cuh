// A warp's 64 x 64 sums, built from your functions of steps 1 and 2. A block is 2 x 2 warps.
#pragma once

#include "slice.cuh"
#include "step1_mma.cuh"
#include "step2_ldmatrix.cuh"

constexpr int warp_tile = tile / 2;
constexpr int down = warp_tile / 16;   // A warp has this many accumulators below each other,
constexpr int across = warp_tile / 8;  // and this many side by side.

__device__ inline unsigned warp_row() { return threadIdx.x / 64 * warp_tile; }
__device__ inline unsigned warp_col() { return threadIdx.x / 32 % 2 * warp_tile; }

// All the fragments that a warp needs to go 16 places along k.
struct Factors {
  FragmentA a[down];
  FragmentB b[across];
};

// Loads those for places `i` to `i + 15` of a slice.
template <typename Layout>
__device__ Factors load_factors(const Slice<Layout>& slice, int i) {
  Factors factors = {};
#pragma unroll
  for (int r = 0; r < down; ++r) load_a(slice.a, warp_row() + 16 * r, i, factors.a[r]);
#pragma unroll
  for (int s = 0; s < across; s += 2) {
    load_b(slice.b, i, warp_col() + 8 * s, factors.b[s], factors.b[s + 1]);
  }
  return factors;
}

struct WarpTile {
  Accumulator sums[down][across];

  __device__ void multiply(const Factors& factors) {
#pragma unroll
    for (int r = 0; r < down; ++r) {
#pragma unroll
      for (int s = 0; s < across; ++s) mma(sums[r][s], factors.a[r], factors.b[s]);
    }
  }

  __device__ void store_in(float* c, int m, int n) const {
#pragma unroll
    for (int r = 0; r < down; ++r) {
#pragma unroll
      for (int s = 0; s < across; ++s) {
        const int row = blockIdx.y * tile + warp_row() + 16 * r;
        const int col = blockIdx.x * tile + warp_col() + 8 * s;
        if (row < m && col < n) store(sums[r][s], c + row * n + col, n);
      }
    }
  }
};
