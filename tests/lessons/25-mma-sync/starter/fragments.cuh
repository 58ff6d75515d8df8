// What one lane holds of the three matrices of mma.m16n8k16. A pair is two halves in one register.
#pragma once

#include <cuda_fp16.h>

struct FragmentA {  // Of 16 rows and 16 columns
  unsigned pairs[4];
};

struct FragmentB {  // Of 16 rows and 8 columns
  unsigned pairs[2];
};

struct Accumulator {  // Of 16 rows and 8 columns
  float values[4] = {};
};

__device__ inline unsigned lane() { return threadIdx.x % 32; }

__device__ inline unsigned pair_of(half first, half second) {
  return __half_as_ushort(first) | static_cast<unsigned>(__half_as_ushort(second)) << 16;
}

// The 32-bit address by which PTX knows a place in shared memory.
__device__ inline unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}
