// Step 1: three kernels, with all the scores in global memory between them.
#include "attention.hpp"
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 128;

// A thread for each score. blockIdx.z is the head, and blockIdx.y is the query.
__global__ void scores_kernel(const half* q, const half* k, float* scores, int tokens,
                              bool causal) {
  const int query = blockIdx.y;
  const int key = blockIdx.x * blockDim.x + threadIdx.x;
  if (key >= tokens) return;
  const int first = blockIdx.z * tokens;  // The head's first row, in each of the arrays

  float dot = 0.0f;
  for (int d = 0; d < head_size; ++d) {
    dot += float(q[(first + query) * head_size + d]) * float(k[(first + key) * head_size + d]);
  }
  scores[(first + query) * tokens + key] = causal && key > query ? -INFINITY : dot * score_scale;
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
  const int query = blockIdx.x;
  const int d = threadIdx.x;
  const int first = blockIdx.y * tokens;

  float sum = 0.0f;
  for (int key = 0; key < tokens; ++key) {
    sum += weights[(first + query) * tokens + key] * float(v[(first + key) * head_size + d]);
  }
  out[(first + query) * head_size + d] = half(sum);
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
