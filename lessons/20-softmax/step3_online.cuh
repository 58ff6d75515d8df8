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
  // TODO: Rescale both sums to the larger maximum, and add them.
  return no_scores();
}

// Every thread gets the merged summaries of its block, which has 1 to 32 whole warps. All threads
// must call this, once in a kernel.
__device__ inline Summary block_merge(Summary mine) {
  // TODO: Merge within each warp. Then let the warps meet in shared memory.
  return mine;
}

// The block reads in[0] to in[count - 1] once, and every thread gets their summary.
__device__ inline Summary summarize(const float* in, int count) {
  Summary mine = no_scores();
  // TODO: Go through this thread's scores a batch at a time, and merge them into `mine`.

  return block_merge(mine);
}

// The block writes out[0] to out[count - 1]. `row` is the summary of their whole row.
__device__ inline void normalize(const float* in, float* out, int count, Summary row) {
  // TODO: Go through this thread's scores again, and write their results.
}
