// The PTX of mbarriers and tensor copies.
#pragma once

#include <cuda.h>

#include <cstdint>

// The 32-bit address by which PTX knows a place in shared memory.
__device__ inline unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

// Orders this thread's accesses to shared memory before the bulk copies that come after it.
__device__ inline void fence_for_bulk_copies() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// An mbarrier in shared memory. Its phases are numbered from 0.
struct Barrier {
  std::uint64_t state;

  // One thread calls this. The others may use the barrier after a __syncthreads().
  __device__ void init(unsigned arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                 :
                 : "r"(shared_address(this)), "r"(arrivals)
                 : "memory");
    fence_for_bulk_copies();
  }

  // Arrives, and has the phase also wait for copies of this many bytes.
  __device__ void arrive_and_expect(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :
                 : "r"(shared_address(this)), "r"(bytes)
                 : "memory");
  }

  // Returns once this phase is complete. It must be the current phase, or the one before.
  __device__ void wait(unsigned phase) {
    while (true) {
      unsigned complete = 0;
      asm volatile(
          "{ .reg .pred p;"
          "  mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
          "  selp.u32 %0, 1, 0, p; }"
          : "=r"(complete)
          : "r"(shared_address(this)), "r"(phase % 2)
          : "memory");
      if (complete != 0) return;
    }
  }
};

// Starts to copy the box whose first element is in row `top` and column `left`.
__device__ inline void load_box(void* to, const CUtensorMap& map, int top, int left,
                                Barrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];"
      :
      : "r"(shared_address(to)), "l"(&map), "r"(left), "r"(top), "r"(shared_address(&barrier))
      : "memory");
}

// Starts to copy a box the other way.
__device__ inline void store_box(const void* from, const CUtensorMap& map, int top, int left) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%1, {%2, %3}], [%0];"
               :
               : "r"(shared_address(from)), "l"(&map), "r"(left), "r"(top)
               : "memory");
}

// Makes a group of the stores that this thread has started since its last call.
__device__ inline void commit_stores() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

// Waits until this thread's groups have read their shared memory, except for the newest `Keep`.
template <int Keep = 0>
__device__ void wait_for_stores_to_read() {
  asm volatile("cp.async.bulk.wait_group.read %0;" : : "n"(Keep) : "memory");
}
