// The operands of loads, atomics, asynchronous copies, barriers and shuffles.
#pragma once

#include "case.cuh"

#include <cuda_fp16.h>

__constant__ int4 constant_words[4];

// The memories are numbered global, shared, local and constant.
#define POINT_INTO(pointer, memory, offset)                                       \
  int4 local[4];                                                                  \
  for (int4& each : local) each = {};                                             \
  char* const starts[] = {global, shared_zeros(), reinterpret_cast<char*>(local), \
                          reinterpret_cast<char*>(constant_words)};               \
  char* const pointer = starts[memory] + (offset)

__global__ void load_bytes(char* global, int* out, int memory, int bytes, int offset) {
  POINT_INTO(at, memory, offset);
  if (bytes == 2) *out = *reinterpret_cast<short*>(at);
  if (bytes == 4) *out = *reinterpret_cast<int*>(at);
  if (bytes == 8) *out = *reinterpret_cast<long long*>(at) != 0;
  if (bytes == 16) {
    const int4 words = *reinterpret_cast<int4*>(at);
    *out = words.x | words.y | words.z | words.w;
  }
}
inline void load(Numbers n) { load_bytes<<<1, 1>>>(global_bytes, result, n[0], n[1], n[2]); }

__global__ void add_atomically(char* global, int* out, int memory, int bytes, int offset) {
  POINT_INTO(at, memory, offset);
  if (bytes == 2) *out = atomicAdd(reinterpret_cast<half*>(at), half(1.0f));
  if (bytes == 4) *out = atomicAdd(reinterpret_cast<int*>(at), 1);  // adds atomically
  if (bytes == 8) *out = atomicAdd(reinterpret_cast<unsigned long long*>(at), 1);
  if (bytes == 16) *out = atomicAdd(reinterpret_cast<float4*>(at), float4{1, 1, 1, 1}).x;
}
inline void atomic(Numbers n) { add_atomically<<<1, 1>>>(global_bytes, result, n[0], n[1], n[2]); }

__global__ void copy_async(char* global, int* out, int bytes, int to_offset, int from_offset,
                           int bytes_read) {
  char* const shared = shared_zeros();
  const unsigned to = shared_address(shared) + to_offset;
  const char* const from = global + from_offset;
  if (bytes == 4) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(from),
                 "r"(bytes_read));
  } else {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                 "r"(bytes_read));
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
  *out = shared[to_offset];
}
inline void async_copy(Numbers n) {
  copy_async<<<1, 1>>>(global_bytes, result, n[0], n[1], n[2], n[3]);
}

// Tries for a while, so that a barrier that never opens does not hang the GPU.
__device__ inline int first_phase_ends(unsigned barrier) {
  int ended = 0;
  for (int i = 0; i < 2000 && ended == 0; ++i) {
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
        : "=r"(ended)
        : "r"(barrier)
        : "memory");
  }
  return ended;
}

__global__ void copy_bulk(char* global, int* out, int bytes, int to_offset, int from_offset) {
  const unsigned barrier = shared_address(shared_zeros());
  asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes));
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(barrier + 128 + to_offset),
      "l"(global + from_offset), "r"(bytes), "r"(barrier)
      : "memory");
  *out = first_phase_ends(barrier);
}
inline void bulk_copy(Numbers n) { copy_bulk<<<1, 1>>>(global_bytes, result, n[0], n[1], n[2]); }

__global__ void use_mbarrier(int* out, int offset, int expected, int arrivals, int bytes) {
  const unsigned barrier = shared_address(shared_zeros()) + offset;
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(expected) : "memory");
  if (bytes != 0)
    asm volatile("mbarrier.expect_tx.shared.b64 [%0], %1;" ::"r"(barrier), "r"(bytes));
  if (arrivals >= 0)
    asm volatile("mbarrier.arrive.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(arrivals));
  *out = first_phase_ends(barrier);
}
inline void mbarrier(Numbers n) { use_mbarrier<<<1, 1>>>(result, n[0], n[1], n[2], n[3]); }

__global__ void meet(int* out, int number, int threads, bool only_arrives) {
  if (only_arrives) {
    asm volatile("bar.arrive %0, %1;" ::"r"(number), "r"(threads));
  } else {
    asm volatile("bar.sync %0, %1;" ::"r"(number), "r"(threads));
  }
  atomicAdd(out, 1);
}
inline void named_barrier(Numbers n) { meet<<<1, n[0]>>>(result, n[1], n[2], n[3]); }

__global__ void shuffle_lanes(int* out, int width, int step) {
  const int lane = threadIdx.x;
  const int down = __shfl_down_sync(~0U, lane, step, width);  // shuffles down
  const int up = __shfl_up_sync(~0U, lane, step, width);
  const int across = __shfl_xor_sync(~0U, lane, step, width);
  const int indexed = __shfl_sync(~0U, lane, step, width);
  atomicAdd(out, (lane + 1) * (down + 3 * up + 5 * across + 7 * indexed));
}
inline void shuffle(Numbers n) { shuffle_lanes<<<1, 32>>>(result, n[0], n[1]); }
