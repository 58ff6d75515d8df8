// Tensor maps, barriers and copies as in lesson 26, cut to fit this lesson's panels.
#pragma once

#include <cuda.h>

#include <cstdio>
#include <cstdlib>

#include "slice.cuh"

// Describes a row-major matrix, to be copied in boxes of `box_rows` swizzled rows of 128 bytes.
template <typename T>
CUtensorMap map_of(const T* matrix, int rows, int cols, unsigned box_rows = 64) {
  const cuuint64_t sizes[] = {static_cast<cuuint64_t>(cols), static_cast<cuuint64_t>(rows)};
  const cuuint64_t row_bytes[] = {cols * sizeof(T)};
  const cuuint32_t box[] = {128 / sizeof(T), box_rows};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map;
  const CUresult result = cuTensorMapEncodeTiled(
      &map, sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16 : CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2,
      const_cast<T*>(matrix), sizes, row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
      CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS) {
    std::fprintf(stderr, "No tensor map for a matrix of %d x %d: error %d\n", rows, cols, result);
    std::exit(EXIT_FAILURE);
  }
  return map;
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

// Starts to copy the 64 x 64 elements at (top, left). Those outside the matrix become zeros, and
// count on the barrier like the others.
__device__ inline void load_panel(Panel& to, const CUtensorMap& map, int top, int left,
                                  Barrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];"
      :
      : "r"(shared_address(&to)), "l"(&map), "r"(left), "r"(top), "r"(shared_address(&barrier))
      : "memory");
}
