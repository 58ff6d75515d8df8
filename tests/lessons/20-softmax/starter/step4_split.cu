// Step 4: a few very long rows are cut into pieces, with a block for each piece.
#include "course/cuda_check.hpp"
#include "softmax.hpp"
#include "step3_online.cuh"

constexpr int threads_per_block = 512;
constexpr int piece = 8192;  // Columns

// TODO: Write a kernel in which each block stores the summary of its piece.

// TODO: Write a kernel in which each block merges the summaries of its row, and writes its piece.

void softmax_split(const float* in, float* out, int rows, int cols, cudaStream_t stream) {
  if (rows == 0) return;
  // TODO: Allocate the summaries, launch both kernels, and free the summaries, all in `stream`.
}
