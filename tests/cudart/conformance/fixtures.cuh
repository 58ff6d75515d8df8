// What the groups of rules share: kernels, and objects that are known to be good.
#pragma once

#include "execution.cuh"

#include <cstdlib>

__device__ int sixteen[16];

inline void do_nothing(void*) {}

// A value of an enumeration that the header may not have.
template <class Enum>
Enum numbered(int number) {
  return static_cast<Enum>(number);
}

inline const void* address_of(auto* kernel) { return reinterpret_cast<const void*>(kernel); }

struct Fixtures {
  static constexpr size_t bytes = 1 << 16;

  Fixtures() {
    cudaMalloc(&device, bytes);
    cudaMalloc(&other, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaMallocManaged(&managed, bytes);
    std::memset(pageable, 0, bytes);
    cudaMemset(device, 0, bytes);
    cudaMemset(other, 0, bytes);
    cudaStreamCreate(&stream);
    cudaEventCreate(&event);
  }

  ~Fixtures() { std::free(pageable); }

  char *device, *other, *pinned, *managed;
  char* pageable = static_cast<char*>(std::aligned_alloc(4096, bytes));
  cudaStream_t stream;
  cudaEvent_t event;
};
