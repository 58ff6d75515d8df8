// Step 1: the instruction, and where its sums belong. Every later step uses these two functions.
#pragma once

#include "fragments.cuh"

// sum += a * b. The whole warp calls it.
__device__ inline void mma(Accumulator& sum, const FragmentA& a, const FragmentB& b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sum.values[0]), "+f"(sum.values[1]), "+f"(sum.values[2]), "+f"(sum.values[3])
      : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]), "r"(b.pairs[0]),
        "r"(b.pairs[1]));
}

// Writes the warp's 16 x 8 sums to the part of a matrix that starts at `corner`.
__device__ inline void store(const Accumulator& sum, float* corner, int stride) {
  const int upper = lane() / 4 * stride + lane() % 4 * 2;
  *reinterpret_cast<float2*>(&corner[upper]) = {sum.values[0], sum.values[1]};
  *reinterpret_cast<float2*>(&corner[upper + 8 * stride]) = {sum.values[2], sum.values[3]};
}
