// Steps 3 and 4: a block of four warps takes 64 queries past the keys, a tile at a time.
#include "attention.hpp"
#include "course/cuda_check.hpp"
#include "step3_queries.cuh"

constexpr int threads = 128;

// blockIdx.y is the head.
__global__ void __launch_bounds__(threads)
    tensor_kernel(const half* q, const half* k, const half* v, half* out, int tokens, bool causal) {
  const size_t head = static_cast<size_t>(blockIdx.y) * tokens * head_size;
  const int block_query = blockIdx.x * tile;  // The block's first query,
  const int warp_row = threadIdx.x / 32 * 16;
  const int warp_query = block_query + warp_row;  // and the warp's.

  __shared__ Tile queries;
  start_copy<threads>(queries, q + head, block_query, tokens);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  Queries mine;
  for (int d = 0; d < 4; ++d) mine.q[d] = load_left(&queries.at[warp_row][16 * d], stride);

  // TODO 3: Go through the keys and values a tile at a time, as in step 2, and call the functions
  //         of `mine` for each tile.
  // TODO 4: Stop at the last tile that the mask lets through. Copy the next tiles meanwhile.

  mine.store(out + head + warp_query * head_size, tokens - warp_query);
}

void attention(const half* q, const half* k, const half* v, half* out, int heads, int tokens,
               bool causal, cudaStream_t stream) {
  if (heads == 0 || tokens == 0) return;
  const dim3 blocks(tiles_in(tokens, tile), heads);
  tensor_kernel<<<blocks, threads, 0, stream>>>(q, k, v, out, tokens, causal);
  CUDA_CHECK(cudaGetLastError());
}
