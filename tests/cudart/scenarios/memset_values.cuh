// A memset sets bytes, whatever the array holds.
#pragma once

#include "scenario.cuh"

template <class T>
__global__ void twice(int count, T* __restrict__ values) {
  if (threadIdx.x < count) values[threadIdx.x] *= 2;
}

NOTE(memset_is_given_a_float, "api-misuse", "a float 1.07") {
  Device data;
  cudaMemset(data.p, -500.0f, bytes);  // here
}

NOTE(memset_is_given_the_largest_int, "api-misuse", "an int becomes -1") {
  Device data;
  cudaMemset2DAsync(data.p, 64, 0x7fffffff, 32, 4);  // here
  EXPECT(data.first() == -1);
}

NOTE(memset_of_one_is_meant_for_ints, "api-misuse", "16843009") {
  int *data, value;
  cudaMalloc(&data, bytes);
  cudaMemset(data, 1, bytes);  // here
  cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost);
  EXPECT(value == 16843009);
  cudaFree(data);
}

NOTE(kernel_shows_that_the_memset_was_for_floats, "api-misuse", "each float") {
  void* data;
  cudaMalloc(&data, bytes);
  cudaMemset(data, 1.0f, bytes);  // here
  twice<<<1, n>>>(n, static_cast<float*>(data));
  cudaFree(data);
}

QUIET(memsets_of_byte_patterns) {
  int* data;
  cudaMalloc(&data, bytes);
  for (int value : {0, -1, 0xff, 0x3f, 0x7f, 0xcd, 0x3f3f3f3f}) {
    cudaMemset(data, value, bytes);
    twice<<<1, n>>>(n, data);
  }
  cudaFree(data);
}

QUIET(memsets_of_byte_arrays) {
  unsigned char* letters;
  void* flags;
  cudaMalloc(&letters, n);
  cudaMalloc(&flags, n);
  cudaMemset(letters, 'a', n);
  cudaMemset(flags, true, n);
  twice<<<1, n>>>(n, letters);
  twice<<<1, n>>>(n, static_cast<char*>(flags));
  cudaFree(letters);
  cudaFree(flags);
}
