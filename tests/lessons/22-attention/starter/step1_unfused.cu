// Step 1: three kernels, with all the scores in global memory between them.
#include "attention.hpp"
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 128;

// A thread for each score. blockIdx.z is the head, and blockIdx.y is the query.
__global__ void scores_kernel(const half* q, const half* k, float* scores, int tokens,
                              bool causal) {
  // TODO: Work out this thread's key. Store its score, or -INFINITY if the query may not see it.
  //       `scores` has heads x tokens x tokens elements.
}

// Step 1 of lesson 20, in place, with a block of one warp for each row. No row is all masked.
__global__ void softmax_kernel(float* scores, int tokens) {
  float* row = scores + (blockIdx.y * tokens + blockIdx.x) * tokens;
  float largest = -INFINITY;
  for (int key = threadIdx.x; key < tokens; key += 32) largest = fmaxf(largest, row[key]);
  for (int distance = 16; distance > 0; distance /= 2) {
    largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, distance));
  }
  float sum = 0.0f;
  for (int key = threadIdx.x; key < tokens; key += 32) sum += expf(row[key] - largest);
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(0xffffffff, sum, distance);
  }
  for (int key = threadIdx.x; key < tokens; key += 32) row[key] = expf(row[key] - largest) / sum;
}

// A thread for each element of out. blockIdx.y is the head, and blockIdx.x is the query.
__global__ void mix_kernel(const float* weights, const half* v, half* out, int tokens) {
  // TODO: Add up column threadIdx.x of the head's values, each times this query's weight for it.
}

void attention_unfused(const half* q, const half* k, const half* v, half* out, int heads,
                       int tokens, bool causal, cudaStream_t stream) {
  if (heads == 0 || tokens == 0) return;
  float* scores = nullptr;
  CUDA_CHECK(cudaMallocAsync(&scores, sizeof(float) * heads * tokens * tokens, stream));
  const dim3 blocks(tiles_in(tokens, threads_per_block), tokens, heads);
  scores_kernel<<<blocks, threads_per_block, 0, stream>>>(q, k, scores, tokens, causal);
  CUDA_CHECK(cudaGetLastError());
  softmax_kernel<<<dim3(tokens, heads), 32, 0, stream>>>(scores, tokens);
  CUDA_CHECK(cudaGetLastError());
  mix_kernel<<<dim3(tokens, heads), head_size, 0, stream>>>(scores, v, out, tokens);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFreeAsync(scores, stream));
}
