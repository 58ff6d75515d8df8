// Small kernels, each run in a process of its own as `scenarios NAME`. The test reads the
// files in scenarios/.
//
//   LEGAL(name, threads, sum)                     gets no finding and no note
//   MISTAKE(name, "kind", "words", threads, sum)  gets one finding or note, which has these words
//                                                 and names every line that is marked "here"
//
// Where `fixed` is true a MISTAKE is legal too. A legal kernel leaves `sum` in out[0] to out[127].
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <map>
#include <string>

/// `ones` is a matrix of 64 x 64 halves that are all 1. `map` copies it with the 128-byte swizzle.
struct Arguments {
  CUtensorMap map;
  const __half* ones;
  float* out;
  int turns;  ///< It is 4, which the compiler does not know.
};

struct Scenario {
  void (*as_written)(Arguments);
  void (*corrected)(Arguments);
  int threads;
  float sum;
};
inline std::map<std::string, Scenario> scenarios;

#define KERNEL(name)    \
  template <bool fixed> \
  __global__ void __launch_bounds__(384, 1) name(const __grid_constant__ Arguments given)
#define SCENARIO(name, first, threads, sum)                                                     \
  KERNEL(name);                                                                                 \
  const auto added_##name = scenarios.insert({#name, {name<first>, name<true>, threads, sum}}); \
  KERNEL(name)
#define LEGAL(name, threads, sum) SCENARIO(name, true, threads, sum)
#define MISTAKE(name, kind, words, threads, sum) SCENARIO(name, false, threads, sum)

// These are macros, so that a finding names the scenario's own line.
#define PTX(text) asm volatile(text ::: "memory")
#define FENCE() PTX("wgmma.fence.sync.aligned;")
#define COMMIT() PTX("wgmma.commit_group.sync.aligned;")
#define WAIT(pending) asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory")
#define REGISTERS(change, count) \
  asm volatile("setmaxnreg." #change ".sync.aligned.u32 %0;" ::"n"(count))
#define SCALED_WGMMA(d, a, b, scale)                                                          \
  asm volatile(                                                                               \
      "{ .reg .pred p; setp.ne.b32 p, %6, 0;"                                                 \
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, p, 1,1,0,0;}" \
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                        \
      : "l"(a), "l"(b), "r"(int{scale}))
#define WGMMA(d, a, b) SCALED_WGMMA(d, a, b, 1)
#define WGMMA_OF_REGISTERS(d, a, b)                                                          \
  asm volatile(                                                                              \
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, {%4,%4,%4,%4}, %5, " \
      "1,1,1,0;"                                                                             \
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                       \
      : "r"(a), "l"(b))
#define MULTIPLY(d, a, b) \
  do {                    \
    FENCE();              \
    WGMMA(d, a, b);       \
    COMMIT();             \
    WAIT(0);              \
  } while (false)

constexpr unsigned two_ones = 0x3c003c00, two_twos = 0x40004000;

/// Pairs of halves. The first 2048 bytes are enough for A or B with no swizzle.
struct alignas(1024) Tile {
  unsigned pairs[2048];
};

__device__ inline unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

__device__ inline std::uint64_t describe(const void* tile, std::uint64_t stride = 256,
                                         std::uint64_t swizzle = 0) {
  return shared_address(tile) % 0x40000 / 16 | 128 / 16 << 16 | stride / 16 << 32 | swizzle << 62;
}

__device__ inline void publish() {
  PTX("fence.proxy.async;");
  __syncthreads();
}

__device__ inline void fill(Tile& tile, int words = 2048) {
  for (int i = threadIdx.x; i < words; i += blockDim.x) tile.pairs[i] = two_ones;
}

/// Declares `tile`, which holds ones, its descriptor `ones`, and four accumulators `d`.
#define SET_UP()                              \
  __shared__ Tile tile;                       \
  fill(tile);                                 \
  publish();                                  \
  const std::uint64_t ones = describe(&tile); \
  float d[4] = {}

__device__ inline void begin_copy(Tile& tile, const CUtensorMap& map, std::uint64_t& barrier) {
  if (threadIdx.x == 0) {
    asm volatile(
        "mbarrier.init.shared.b64 [%2], 1; fence.proxy.async;"
        "mbarrier.arrive.expect_tx.shared.b64 _, [%2], 8192;"
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {0, 0}], [%2];" ::"r"(shared_address(&tile)),
        "l"(&map), "r"(shared_address(&barrier))
        : "memory");
  }
  __syncthreads();
}

__device__ inline void wait_for_phase_0(std::uint64_t& barrier) {
  for (unsigned over = 0; over == 0;) {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
        : "=r"(over)
        : "r"(shared_address(&barrier))
        : "memory");
  }
}
