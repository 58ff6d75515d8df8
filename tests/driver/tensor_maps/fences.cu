// Counts the words that go wrong on a GPU where a proxy fence is left out, for docs/hopper.md:
//   nvcc -std=c++20 -arch=sm_90 -DWAYS=32 fences.cu -lcuda && ./a.out
#include "common.cuh"

constexpr int words = 1024, blocks = 1 << 15, threads = 256;

enum Order {
  store_then_read,
  store_then_refill,
  global_then_load,
  copy_then_read,
  load_then_refill
};

/// WAYS threads of a warp go to each bank, which keeps their accesses on their way for longer.
__device__ int with_conflicts(int i) { return i % (words / WAYS) * WAYS + i / (words / WAYS); }

/// All threads meet, and then see `from` in the tile.
__device__ void refill(unsigned* tile, const unsigned* from, unsigned barrier) {
  __syncthreads();
  if (threadIdx.x == 0) {
    PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%2], 4096;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 4096, [%2];",
        "r"(shared(tile)), "l"(from), "r"(barrier));
  }
  PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0; @!p bra again; "
      "}",
      "r"(barrier));
}

/// In each order, the tile or the block's part of `data` ends up all ones, unless it goes wrong.
template <Order Tried>
__global__ void attempt(unsigned* data, const unsigned* ones, bool fences, unsigned* wrong) {
  __shared__ alignas(128) unsigned tile[words];
  __shared__ std::uint64_t barrier;
  unsigned* const own = data + blockIdx.x * words;
  if (threadIdx.x == 0) init(shared(&barrier));
  for (int i = threadIdx.x; i < words; i += threads) tile[i] = 0;
  PTX("fence.proxy.async;");
  __syncthreads();

  unsigned loaded[words / threads] = {};
  for (int round = 0; round < words / threads; ++round) {
    const int at = with_conflicts(round * threads + threadIdx.x);
    if (Tried == store_then_read) tile[at] = ~0U;
    if (Tried == store_then_refill) tile[at] = 7;
    if (Tried == global_then_load) own[at] = ~0U;
    if (Tried == load_then_refill) loaded[round] = static_cast<volatile unsigned*>(tile)[at];
    if (Tried == copy_then_read)
      PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(shared(tile + at)), "l"(ones + at));
  }
  if (Tried == copy_then_read) PTX("cp.async.wait_all;");
  if (fences) PTX("fence.proxy.async;");

  constexpr bool stores = Tried == store_then_read || Tried == copy_then_read;
  if (stores) {
    __syncthreads();
    if (threadIdx.x == 0) {
      PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 4096;", "l"(own),
          "r"(shared(tile)));
      finish_stores();
    }
    __syncthreads();
  } else {
    refill(tile, Tried == global_then_load ? own : ones, shared(&barrier));
  }
  for (int round = 0; round < words / threads; ++round) {
    const int at = round * threads + threadIdx.x;
    if ((stores ? __ldcg(own + at) : tile[at]) != ~0U || loaded[round] != 0) atomicAdd(wrong, 1);
  }
}

int main() {
  constexpr std::size_t bytes = sizeof(unsigned) * words * blocks;
  unsigned *data = nullptr, *ones = nullptr, *wrong = nullptr;
  cudaMalloc(&data, bytes);
  cudaMalloc(&ones, sizeof(unsigned) * words);
  cudaMalloc(&wrong, sizeof(unsigned));
  cudaMemset(ones, 0xff, sizeof(unsigned) * words);
  const auto show = [&](const char* name, auto kernel) {
    for (const bool fences : {false, true}) {
      cudaMemset(data, 0, bytes);
      cudaMemset(wrong, 0, sizeof(unsigned));
      kernel<<<blocks, threads>>>(data, ones, fences, wrong);
      unsigned count = 0;
      const cudaError_t error = cudaMemcpy(&count, wrong, sizeof count, cudaMemcpyDefault);
      std::printf("%s, %s the fence: %u of %d words are wrong (%s)\n", name,
                  fences ? "with" : "without", count, words * blocks, cudaGetErrorName(error));
    }
  };
  show("shared stores, then a bulk store", attempt<store_then_read>);
  show("shared stores, then a bulk load", attempt<store_then_refill>);
  show("global stores, then a bulk load", attempt<global_then_load>);
  show("cp.async, then a bulk store", attempt<copy_then_read>);
  show("shared loads, then a bulk load", attempt<load_then_refill>);
}
