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
    // TODO: Multiply q by the transposed keys.
  }

  // Query r sees the first visible[r] keys of the tile. That may be 0 or less, or more than 64.
  __device__ static void mask(Sums (&dots)[4], const int (&visible)[2]) {
    // TODO: Set the dot products with all other keys to -INFINITY.
  }

  // Turns the dot products into weights, and brings largest, sum and mix up to date for them.
  __device__ void weigh(Sums (&dots)[4]) {
    // TODO: Take the online step for each of this lane's two rows.
  }

  // Adds the tile's values to mix, each times its weight.
  __device__ void add_values(const Sums (&weights)[4], const Tile& values) {
    // TODO: Multiply the weights by the values.
  }

  // Writes the results of the first `count` queries, which may be 0 or less, or more than 16.
  __device__ void store(half* out, int count) const {
    // TODO: Add up each row's sum over its four lanes, divide its mix by that, and store it.
  }
};
