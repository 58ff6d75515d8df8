// Step 1: reductions whose result every lane gets. All 32 lanes must call them.
#pragma once

constexpr unsigned all_lanes = 0xffffffff;

__device__ inline float warp_max(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value = fmaxf(value, __shfl_xor_sync(all_lanes, value, distance));
  }

  return value;
}

__device__ inline float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(all_lanes, value, distance);
  }

  return value;
}
