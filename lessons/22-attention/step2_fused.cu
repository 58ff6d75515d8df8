// Step 2: one kernel, in which a thread takes one query past all the keys.
#include <cfloat>

#include "attention.hpp"
#include "course/cuda_check.hpp"
#include "tile.cuh"

constexpr int threads = 128;

// blockIdx.y is the head.
__global__ void __launch_bounds__(threads)
    fused_kernel(const half* q, const half* k, const half* v, half* out, int tokens, bool causal) {
  // TODO: Load this thread's query. Then go through the keys and values a tile at a time, and keep
  //       the largest score, the sum of the weights and the mix of values up to date. At the end,
  //       divide the mix by the sum, and store it.
}

void attention_fused(const half* q, const half* k, const half* v, half* out, int heads, int tokens,
                     bool causal, cudaStream_t stream) {
  if (heads == 0 || tokens == 0) return;
  const dim3 blocks(tiles_in(tokens, threads), heads);
  fused_kernel<<<blocks, threads, 0, stream>>>(q, k, v, out, tokens, causal);
  CUDA_CHECK(cudaGetLastError());
}
