// Step 1: multiply a slice with wgmma. Step 2 uses these functions too.
#pragma once

#include "slice.cuh"

// The descriptor of a matrix that starts with this panel, and may go on in the next ones.
__device__ inline std::uint64_t describe(const Panel& panel) {
  const std::uint64_t address = shared_address(&panel) / 16 % 16384;
  const std::uint64_t to_next_panel = sizeof(Panel) / 16;
  const std::uint64_t to_next_8_rows = 8 * 128 / 16;
  const std::uint64_t swizzle_128_bytes = 1;
  return address | to_next_panel << 16 | to_next_8_rows << 32 | swizzle_128_bytes << 62;
}

// Starts to add a whole slice to the sums of this thread's warpgroup, as one group of wgmma.
__device__ inline void start_multiply(const Slice& slice, Sums& sums) {
  pin(sums);

  const std::uint64_t a = describe(slice.a[threadIdx.x / 128]);
  const std::uint64_t b = describe(slice.b[0]);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int i = 0; i < depth; i += 16) {
    // Place i along k is column i of a, and row i of b. A descriptor counts in 16-byte pieces.
    wgmma(sums, a + i / 8, b + i * 8);
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all of this warpgroup's groups except the newest `pending`.
template <int pending>
__device__ void wait_for_multiply(Sums& sums) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(pending) : "memory");

  pin(sums);
}
