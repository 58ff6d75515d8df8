// Step 3: the maximum and the sum in one pass. Step 4 uses these functions too.
#pragma once

#include <cfloat>

#include "step1_all_reduce.cuh"

constexpr int batch = 8;  // A thread starts this many loads before it uses any of them.

// All that softmax needs to know about some scores. Start from `no_scores()`.
struct Summary {
  float largest;
  float sum;  // Of expf(score - largest)
};

__device__ inline Summary no_scores() { return {-FLT_MAX, 0.0f}; }

// The summary of the scores of `a` and `b` together.
__device__ inline Summary merge(Summary a, Summary b) {
  const float largest = fmaxf(a.largest, b.largest);
  return {largest, a.sum * expf(a.largest - largest) + b.sum * expf(b.largest - largest)};
}

__device__ inline Summary warp_merge(Summary mine) {
  const float largest = warp_max(mine.largest);
  return {largest, warp_sum(mine.sum * expf(mine.largest - largest))};
}

// Every thread gets the merged summaries of its block, which has 1 to 32 whole warps. All threads
// must call this, once in a kernel.
__device__ inline Summary block_merge(Summary mine) {
  __shared__ Summary of_warp[32];
  const int lane = threadIdx.x % 32;
  mine = warp_merge(mine);
  if (lane == 0) of_warp[threadIdx.x / 32] = mine;
  __syncthreads();
  return warp_merge(lane < blockDim.x / 32 ? of_warp[lane] : no_scores());
}

// Loads in[first], in[first + blockDim.x] and so on. Those past the end count as masked.
__device__ inline void load_batch(float (&values)[batch], const float* in, int first, int count) {
#pragma unroll
  for (int i = 0; i < batch; ++i) {
    const int col = first + i * blockDim.x;
    values[i] = col < count ? in[col] : -INFINITY;
  }
}

// The block reads in[0] to in[count - 1] once, and every thread gets their summary.
__device__ inline Summary summarize(const float* in, int count) {
  Summary mine = no_scores();
  for (int first = threadIdx.x; first < count; first += batch * blockDim.x) {
    float values[batch];
    load_batch(values, in, first, count);
    Summary these = no_scores();
    for (const float value : values) these.largest = fmaxf(these.largest, value);
    for (const float value : values) these.sum += expf(value - these.largest);
    mine = merge(mine, these);
  }
  return block_merge(mine);
}

// The block writes out[0] to out[count - 1]. `row` is the summary of their whole row.
__device__ inline void normalize(const float* in, float* out, int count, Summary row) {
  const float scale = row.sum > 0.0f ? 1.0f / row.sum : 0.0f;
  for (int first = threadIdx.x; first < count; first += batch * blockDim.x) {
    float values[batch];
    load_batch(values, in, first, count);
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const int col = first + i * blockDim.x;
      if (col < count) out[col] = expf(values[i] - row.largest) * scale;
    }
  }
}
