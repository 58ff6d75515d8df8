// Step 3: a warp takes 16 queries past a tile of 64 keys, on tensor cores.
#pragma once

#include <cfloat>

#include "fragments.cuh"
#include "tile.cuh"

// expf(dot * score_scale) is fast_exp2(dot * exponent_scale).
constexpr float exponent_scale = score_scale * 1.44269504f;

// What a warp knows about its 16 queries. Index r stands for the query in row row_of(r).
struct Queries {
  Left q[4];                                // q[d] has columns 16 * d to 16 * d + 15,
  Sums mix[4] = {};                         // and so has mix[d].
  float largest[2] = {-FLT_MAX, -FLT_MAX};  // The largest dot product so far
  float sum[2] = {};                        // Of the weights that this lane has held

  // Sets dots[s] to the dot products with keys 16 * s to 16 * s + 15 of the tile.
  __device__ void multiply_keys(Sums (&dots)[4], const Tile& keys) const {
    for (int s = 0; s < 4; ++s) {
      dots[s] = {};
      for (int d = 0; d < 4; ++d) {
        multiply_add(dots[s], q[d], load_right_transposed(&keys.at[16 * s][16 * d], stride));
      }
    }
  }

  // Query r sees the first visible[r] keys of the tile. That may be 0 or less, or more than 64.
  __device__ static void mask(Sums (&dots)[4], const int (&visible)[2]) {
    for (int s = 0; s < 4; ++s) {
      for (int r = 0; r < 2; ++r) {
        for (int c = 0; c < 4; ++c) {
          if (16 * s + col_of(c) >= visible[r]) dots[s].at[r][c] = -INFINITY;
        }
      }
    }
  }

  // Turns the dot products into weights, and brings largest, sum and mix up to date for them.
  __device__ void weigh(Sums (&dots)[4]) {
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      float top = largest[r];
      for (const Sums& square : dots) {
        for (const float dot : square.at[r]) top = fmaxf(top, dot);
      }
      top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, 1));
      top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, 2));

      const float shrink = fast_exp2((largest[r] - top) * exponent_scale);
      largest[r] = top;
      sum[r] *= shrink;
      for (Sums& square : mix) {
        for (float& value : square.at[r]) value *= shrink;
      }
      for (Sums& square : dots) {
        for (float& dot : square.at[r]) {
          dot = fast_exp2(dot * exponent_scale - top * exponent_scale);
          sum[r] += dot;
        }
      }
    }
  }

  // Adds the tile's values to mix, each times its weight.
  __device__ void add_values(const Sums (&weights)[4], const Tile& values) {
    for (int s = 0; s < 4; ++s) {
      const Left left = to_left(weights[s]);
      for (int d = 0; d < 4; ++d) {
        multiply_add(mix[d], left, load_right(&values.at[16 * s][16 * d], stride));
      }
    }
  }

  // Writes the results of the first `count` queries, which may be 0 or less, or more than 16.
  __device__ void store(half* out, int count) const {
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      float total = sum[r];
      total += __shfl_xor_sync(0xffffffff, total, 1);
      total += __shfl_xor_sync(0xffffffff, total, 2);
      if (row_of(r) >= count) continue;
      const float scale = 1.0f / total;
      for (int d = 0; d < 4; ++d) {
        for (int c = 0; c < 4; ++c) {
          out[row_of(r) * head_size + 16 * d + col_of(c)] = half(mix[d].at[r][c] * scale);
        }
      }
    }
  }
};
