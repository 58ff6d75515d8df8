// Step 1: multiply a slice with wgmma. Step 2 uses these functions too.
#pragma once

#include "slice.cuh"

// The descriptor of a matrix that starts with this panel, and may go on in the next ones.
__device__ inline std::uint64_t describe(const Panel& panel) {
  // TODO: Put the four fields together.
  return 0;
}

// Starts to add a whole slice to the sums of this thread's warpgroup, as one group of wgmma.
__device__ inline void start_multiply(const Slice& slice, Sums& sums) {
  pin(sums);

  // TODO: Describe this warpgroup's panel of a, and the panels of b. Then make a fence, a wgmma
  //       for each 16 places along k, and a commit.
}

// Waits for all of this warpgroup's groups except the newest `pending`.
template <int pending>
__device__ void wait_for_multiply(Sums& sums) {
  // TODO: The wait.

  pin(sums);
}
