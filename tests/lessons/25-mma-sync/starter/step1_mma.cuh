// Step 1: the instruction, and where its sums belong. Every later step uses these two functions.
#pragma once

#include "fragments.cuh"

// sum += a * b. The whole warp calls it.
__device__ inline void mma(Accumulator& sum, const FragmentA& a, const FragmentB& b) {
  // TODO: One mma.sync of shape m16n8k16, with halves for a and b and floats for the sums.
}

// Writes the warp's 16 x 8 sums to the part of a matrix that starts at `corner`.
__device__ inline void store(const Accumulator& sum, float* corner, int stride) {
  // TODO: Store this lane's four sums.
}
