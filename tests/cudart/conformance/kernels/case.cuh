// What the cases share. A case launches a kernel on one side of a limit, given up to four numbers.
#pragma once

#include <cstdint>
#include <cstdio>

using Numbers = const int (&)[4];

// 64 KiB of zeros, and a word for the kernel's result, which the case's line shows.
inline char* global_bytes;
inline int* result;

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// 8 KiB of shared memory that holds zeros.
__device__ inline char* shared_zeros() {
  __shared__ alignas(128) int words[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) words[i] = 0;
  __syncthreads();
  return reinterpret_cast<char*>(words);
}
