// 64 tokens of q, k or v in shared memory.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "attention.hpp"

constexpr int tile = 64;
constexpr int stride = head_size + 8;  // Nine pieces of 16 bytes: an odd number, as in lesson 17.

struct alignas(16) Tile {
  half at[tile][stride];
};

// Starts asynchronous copies of tokens `first` to `first + 63` of one head. Tokens that the head
// does not have become zeros. All `threads` threads of the block call it, and then commit and wait.
template <int threads>
__device__ void start_copy(Tile& to, const half* head, int first, int tokens) {
#pragma unroll
  for (int round = 0; round < tile * 8 / threads; ++round) {
    const int piece = threadIdx.x + round * threads;
    const int row = piece / 8;
    const int col = piece % 8 * 8;
    if (first + row < tokens) {
      __pipeline_memcpy_async(&to.at[row][col], head + (first + row) * head_size + col, 16);
    } else {
      *reinterpret_cast<int4*>(&to.at[row][col]) = {};
    }
  }
}
