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

  __shared__ Tile keys[2], values[2];
  const auto request = [&](int turn) {
    start_copy<threads>(keys[turn % 2], k + head, turn * tile, tokens);
    start_copy<threads>(values[turn % 2], v + head, turn * tile, tokens);
    __pipeline_commit();
  };
  // Under a causal mask, the last tile that matters is the one that holds the block's own tokens.
  const int turns = causal ? blockIdx.x + 1 : gridDim.x;
  request(0);
  for (int turn = 0; turn < turns; ++turn) {
    __pipeline_wait_prior(0);
    __syncthreads();  // This turn's tiles have arrived, and nobody still reads the other two.
    const bool last = turn == turns - 1;
    if (!last) request(turn + 1);

    Sums dots[4];
    mine.multiply_keys(dots, keys[turn % 2]);
    if (last) {
      int visible[2];
      for (int r = 0; r < 2; ++r) {
        visible[r] = (causal ? warp_query + row_of(r) + 1 : tokens) - turn * tile;
      }
      mine.mask(dots, visible);
    }
    mine.weigh(dots);
    mine.add_values(dots, values[turn % 2]);
  }

  mine.store(out + head + warp_query * head_size, tokens - warp_query);
}

void attention(const half* q, const half* k, const half* v, half* out, int heads, int tokens,
               bool causal, cudaStream_t stream) {
  if (heads == 0 || tokens == 0) return;
  const dim3 blocks(tiles_in(tokens, tile), heads);
  tensor_kernel<<<blocks, threads, 0, stream>>>(q, k, v, out, tokens, causal);
  CUDA_CHECK(cudaGetLastError());
}
