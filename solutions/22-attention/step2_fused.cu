// Step 2: one kernel, in which a thread takes one query past all the keys.
#include <cfloat>

#include "attention.hpp"
#include "course/cuda_check.hpp"
#include "tile.cuh"

constexpr int threads = 128;

// blockIdx.y is the head.
__global__ void __launch_bounds__(threads)
    fused_kernel(const half* q, const half* k, const half* v, half* out, int tokens, bool causal) {
  const size_t head = static_cast<size_t>(blockIdx.y) * tokens * head_size;
  // A thread past the end helps with the copies. It repeats the last query, and stores nothing.
  const int thread = blockIdx.x * threads + threadIdx.x;
  const int query = min(thread, tokens - 1);
  __shared__ Tile keys, values;

  float my_q[head_size];
#pragma unroll
  for (int d = 0; d < head_size; ++d) my_q[d] = float(q[head + query * head_size + d]);
  float largest = -FLT_MAX;
  float sum = 0.0f;
  float mix[head_size] = {};

  const int visible = causal ? query + 1 : tokens;
  for (int first = 0; first < tokens; first += tile) {
    start_copy<threads>(keys, k + head, first, tokens);
    start_copy<threads>(values, v + head, first, tokens);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    for (int key = 0; key < min(tile, visible - first); ++key) {
      float dot = 0.0f;
#pragma unroll
      for (int d = 0; d < head_size; ++d) dot += my_q[d] * float(keys.at[key][d]);
      const float score = dot * score_scale;

      const float new_largest = fmaxf(largest, score);
      const float shrink = expf(largest - new_largest);
      const float weight = expf(score - new_largest);
      largest = new_largest;
      sum = sum * shrink + weight;
#pragma unroll
      for (int d = 0; d < head_size; ++d) {
        mix[d] = mix[d] * shrink + weight * float(values.at[key][d]);
      }
    }
    __syncthreads();
  }

  if (thread >= tokens) return;
  const float scale = 1.0f / sum;
#pragma unroll
  for (int d = 0; d < head_size; ++d) out[head + query * head_size + d] = half(mix[d] * scale);
}

void attention_fused(const half* q, const half* k, const half* v, half* out, int heads, int tokens,
                     bool causal, cudaStream_t stream) {
  if (heads == 0 || tokens == 0) return;
  const dim3 blocks(tiles_in(tokens, threads), heads);
  fused_kernel<<<blocks, threads, 0, stream>>>(q, k, v, out, tokens, causal);
  CUDA_CHECK(cudaGetLastError());
}
