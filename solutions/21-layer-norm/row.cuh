// What both passes need to work on a row with a whole block.
#pragma once

#include "layer_norm.hpp"

__device__ inline float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  return value;
}

// Every thread gets the sum over its block, which has 1 to 32 whole warps. All threads must call
// this, and may do so many times.
__device__ inline float block_sum(float value) {
  __shared__ float of_warp[32];
  const int lane = threadIdx.x % 32;
  value = warp_sum(value);
  if (lane == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  value = lane < blockDim.x / 32 ? of_warp[lane] : 0.0f;
  __syncthreads();  // The next call must not overwrite of_warp while a warp has yet to read it.
  return warp_sum(value);
}

// Eight neighbouring elements, which one instruction loads or stores. Pack{} is all zeros.
struct alignas(16) Pack {
  bf16 at[8];
};

__device__ inline Pack load(const bf16* from) {
  const int4 bits = *reinterpret_cast<const int4*>(from);
  Pack pack;
  memcpy(&pack, &bits, sizeof(pack));
  return pack;
}

__device__ inline void store(bf16* to, Pack pack) {
  int4 bits;
  memcpy(&bits, &pack, sizeof(pack));
  *reinterpret_cast<int4*>(to) = bits;
}

// Stores eight floats with two instructions.
__device__ inline void store(float* to, const float (&values)[8]) {
  reinterpret_cast<float4*>(to)[0] = {values[0], values[1], values[2], values[3]};
  reinterpret_cast<float4*>(to)[1] = {values[4], values[5], values[6], values[7]};
}

// A thread for each pack of a row, rounded up to whole warps.
inline int threads_for(int cols) { return (cols / 8 + 31) / 32 * 32; }
