// Microbenchmarks of what compute capability 9.0 adds: wgmma, bulk copies and clusters.
#include <cooperative_groups.h>

#include "timing.cuh"

__device__ unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

#define EIGHT(i)                                                                              \
  "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), \
      "+f"(d[i + 6]), "+f"(d[i + 7])

// A narrow product waits for its operands, which come from shared memory.
template <int N>
__global__ void products(float* out, int steps) {
  __shared__ alignas(1024) unsigned operands[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) operands[i] = 0x3c003c00;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  // Rows of 128 bytes with their swizzle, in groups of 1024 bytes.
  const std::uint64_t matrix = shared_address(operands) / 16 | 64ULL << 32 | 1ULL << 62;
  float d[32] = {};
  for (int i = 0; i < steps; i += 4) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if constexpr (N == 16) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %8, "
            "1, 1, 1, 0, 0;"
            : EIGHT(0)
            : "l"(matrix + 2 * k));
      } else {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,"
            "%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, "
            "%32, %32, 1, 1, 1, 0, 0;"
            : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)
            : "l"(matrix + 2 * k));
      }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;"
                 : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)::"memory");
  }
  float sum = 0;
  for (const float each : d) sum += each;
  out[thread_index()] = sum;
}

// One thread copies pieces to shared memory and back, one after another.
__global__ void bulk_copies(const char* in, char* out, int bytes, int pieces) {
  extern __shared__ uint4 piece[];
  __shared__ std::uint64_t full;
  const unsigned barrier = shared_address(&full), buffer = shared_address(piece);
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async.shared::cta;" ::"r"(barrier)
      : "memory");
  for (int i = 0; i < pieces; ++i) {
    const int offset = (i * gridDim.x + blockIdx.x) * bytes;
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;\n"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(buffer),
        "l"(in + offset), "r"(bytes), "r"(barrier)
        : "memory");
    for (unsigned has_arrived = 0; has_arrived == 0;) {
      asm volatile(
          "{ .reg .pred p;\nmbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\nselp.u32 %0, 1, "
          "0, p; }"
          : "=r"(has_arrived)
          : "r"(barrier), "r"(i % 2)
          : "memory");
    }
    if (out == nullptr) continue;
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;\n"
        "cp.async.bulk.commit_group;\ncp.async.bulk.wait_group.read 0;" ::"l"(out + offset),
        "r"(buffer), "r"(bytes)
        : "memory");
  }
}

// Each block reads the next block's shared memory, `reads` times between two barriers.
__global__ void __cluster_dims__(2) read_peer(float* out, int rounds, int reads) {
  __shared__ float values[2048];
  const auto cluster = cooperative_groups::this_cluster();
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) values[i] = i;
  const float* peer = cluster.map_shared_rank(values, cluster.block_rank() ^ 1);
  float sum = 0;
  cluster.sync();
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < reads; ++i) sum += peer[(threadIdx.x + 32 * i + round * 64) % 2048];
    cluster.sync();
  }
  out[thread_index()] = sum;
}

void cases() {
  const Words small = floats(mega), big = floats(16 * mega);
  kernel("wgmma/16", products<16>, {sms * 2, 256}, small, 256);
  kernel("wgmma/64", products<64>, {sms * 2, 256}, small, 256);
  kernel("wgmma/latency", products<64>, {1, 128}, small, 1024);
  kernel("bulk/latency", bulk_copies, {1, 1, kilo}, big, nullptr, kilo, 64);
  kernel("bulk/there-and-back", bulk_copies, {1, 1, kilo}, big, big, kilo, 64);
  kernel("bulk/one-sm", bulk_copies, {1, 1, 32 * kilo}, big, nullptr, 32 * kilo, 64);
  kernel("bulk/read", bulk_copies, {sms * 8, 1, 8 * kilo}, big, nullptr, 8 * kilo, 7);
  kernel("bulk/copy", bulk_copies, {sms * 8, 1, 8 * kilo}, big, big, 8 * kilo, 7);
  kernel("cluster/barriers", read_peer, {sms, 256}, small, 64, 0);
  kernel("cluster/latency", read_peer, {sms, 32}, small, 64, 1);
  kernel("cluster/reads", read_peer, {sms * 4, 256}, small, 2, 128);
}
