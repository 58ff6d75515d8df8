// The stack, the heap and the registers.
#pragma once

#include "case.cuh"

#include <alloca.h>

template <int words>
__device__ __noinline__ int descend(int depth) {
  volatile int kept[words];
  kept[depth % words] = depth;
  if (depth == 0) return 0;
  const int below = descend<words>(depth - 1);  // recurses
  return below + kept[depth % words];
}
__device__ int fibonacci_chain(int depth, int* out) {
  if (depth <= 0) return *out;
  return fibonacci_chain(depth - 1, out) * 3 + fibonacci_chain(-depth, out);
}
template <int words>
__global__ void recurse(int* out, int depth) {
  *out = descend<words>(depth);
}
__global__ void recurse_without_arrays(int* out, int depth) { *out = fibonacci_chain(depth, out); }
__global__ void recurse_under_large_frame(int* out, int depth) {
  volatile int frame[500];
  frame[depth % 500] = 0;
  *out = descend<4>(depth) + frame[depth % 500];
}
__global__ void recurse_and_print(int* out, int depth) {
  *out = descend<4>(depth);
  if (depth < 0) printf("%d", depth);
}
__global__ void take_from_stack(int* out, int words) {
  volatile int* room = static_cast<int*>(alloca(words * 16));
  room[0] = 0;
  *out = room[0];
}
__device__ __noinline__ int large_leaf(int index) {
  volatile int frame[1000];
  frame[index] = index;
  return frame[index];
}
__device__ int (*leaves[])(int) = {large_leaf};
__global__ void call_through_pointer(int* out, int index) { *out = leaves[0](index); }
__global__ void call_directly(int* out, int index) { *out = large_leaf(index); }

inline void (*const stack_users[])(int*, int) = {
    recurse<4>,        recurse<50>,     recurse_without_arrays, recurse_under_large_frame,
    recurse_and_print, take_from_stack, call_through_pointer,   call_directly};

// The numbers are one of `stack_users`, the limit or 0 to leave it, and a depth.
inline void stack(Numbers n) {
  if (n[1] != 0) cudaDeviceSetLimit(cudaLimitStackSize, n[1]);
  stack_users[n[0]]<<<1, 1>>>(result, n[2]);
}

// Goes deeper until the kernel fails, and shows the last depth at which it did not.
inline void deepest(Numbers n) {
  if (n[1] != 0) cudaDeviceSetLimit(cudaLimitStackSize, n[1]);
  int depth = n[2];
  for (; depth < n[2] + 900; ++depth) {
    stack_users[n[0]]<<<1, 1>>>(result, depth);
    if (cudaDeviceSynchronize() != cudaSuccess) break;
  }
  std::printf("depth %d ", depth - 1);
}

__global__ void exhaust_heap(int* out, int bytes, int most) {
  while (*out < most && malloc(bytes) != nullptr) ++*out;
}
// The numbers are the limit or 0 to leave it, the size of a block, and how many to ask for.
inline void heap(Numbers n) {
  cudaDeviceReset();
  if (n[0] != 0) cudaDeviceSetLimit(cudaLimitMallocHeapSize, n[0]);
  cudaMalloc(&global_bytes, 1 << 16);
  cudaMalloc(&result, sizeof *result);
  cudaMemset(result, 0, sizeof *result);
  exhaust_heap<<<1, 1>>>(result, n[1], n[2]);
}

template <int count>
__global__ void hold_values(float* values, int rounds) {
  float held[count];
#pragma unroll
  for (int i = 0; i < count; ++i) held[i] = values[i] + threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < count; ++i) held[i] = held[i] * held[(i + 1) % count] + 1;
  }
  float sum = 0;
#pragma unroll
  for (int i = 0; i < count; ++i) sum += held[i];
  values[1024 + threadIdx.x] = sum;
}
// The numbers are how many values each thread holds, the threads, and whether to ask first.
inline void registers(Numbers n) {
  const auto kernel = n[0] == 40 ? hold_values<40> : n[0] == 64 ? hold_values<64> : hold_values<96>;
  if (n[2] != 0) {
    cudaFuncAttributes attributes;
    int blocks = 0;
    cudaFuncGetAttributes(&attributes, kernel);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, n[1], 0);
    std::printf("%d registers, %d threads, %d blocks ", attributes.numRegs,
                attributes.maxThreadsPerBlock, blocks);
  }
  kernel<<<1, n[1]>>>(reinterpret_cast<float*>(global_bytes), 1);
}
