// Step 4: a few very long rows are cut into pieces, with a block for each piece.
#include "course/cuda_check.hpp"
#include "softmax.hpp"
#include "step3_online.cuh"

constexpr int threads_per_block = 512;
constexpr int piece = 8192;  // Columns

// In both kernels, blockIdx.y is the row and blockIdx.x is the piece.
__global__ void summarize_pieces(const float* in, Summary* summaries, int cols) {
  const int first = blockIdx.x * piece;
  const size_t start = static_cast<size_t>(blockIdx.y) * cols + first;
  const Summary summary = summarize(in + start, min(piece, cols - first));
  if (threadIdx.x == 0) summaries[blockIdx.y * gridDim.x + blockIdx.x] = summary;
}

__global__ void normalize_pieces(const float* in, float* out, const Summary* summaries, int cols) {
  Summary mine = no_scores();
  for (int i = threadIdx.x; i < gridDim.x; i += threads_per_block) {
    mine = merge(mine, summaries[blockIdx.y * gridDim.x + i]);
  }
  const int first = blockIdx.x * piece;
  const size_t start = static_cast<size_t>(blockIdx.y) * cols + first;
  normalize(in + start, out + start, min(piece, cols - first), block_merge(mine));
}

void softmax_split(const float* in, float* out, int rows, int cols, cudaStream_t stream) {
  if (rows == 0) return;
  const dim3 blocks((cols + piece - 1) / piece, rows);
  Summary* summaries = nullptr;
  CUDA_CHECK(cudaMallocAsync(&summaries, blocks.x * blocks.y * sizeof(Summary), stream));
  summarize_pieces<<<blocks, threads_per_block, 0, stream>>>(in, summaries, cols);
  CUDA_CHECK(cudaGetLastError());
  normalize_pieces<<<blocks, threads_per_block, 0, stream>>>(in, out, summaries, cols);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFreeAsync(summaries, stream));
}
