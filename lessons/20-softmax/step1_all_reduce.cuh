// Step 1: reductions whose result every lane gets. All 32 lanes must call them.
#pragma once

constexpr unsigned all_lanes = 0xffffffff;

__device__ inline float warp_max(float value) {
  // TODO: Give every lane the largest of the 32 values.

  return value;
}

__device__ inline float warp_sum(float value) {
  // TODO: Give every lane the sum of the 32 values.

  return value;
}
