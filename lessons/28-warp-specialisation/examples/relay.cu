// A producer hands six numbers to two consumer warps, through a ring of two slots.
#include "../tma.cuh"
#include "course/cuda_check.hpp"

constexpr int slots = 2;
constexpr int numbers = 6;

__global__ void relay(bool producer_waits) {
  __shared__ int ring[slots];
  __shared__ Barrier full[slots], empty[slots];
  if (threadIdx.x == 0) {
    for (Barrier& barrier : full) barrier.init(1);   // The producer arrives.
    for (Barrier& barrier : empty) barrier.init(2);  // One lane of each consumer warp does.
  }
  __syncthreads();

  if (threadIdx.x < 64) {
    int sum = 0;
    for (int i = 0; i < numbers; ++i) {
      full[i % slots].wait(i / slots);
      sum += ring[i % slots];
      __syncwarp();  // Every lane has read it.
      if (threadIdx.x % 32 == 0) empty[i % slots].arrive();
    }
    if (threadIdx.x == 0) printf("sum %d\n", sum);
  } else if (threadIdx.x == 64) {
    for (int i = 0; i < numbers; ++i) {
      if (i >= slots && producer_waits) empty[i % slots].wait(i / slots - 1);
      ring[i % slots] = 10 * i;
      full[i % slots].arrive();
    }
  }
}

int main(int argc, char**) {
  relay<<<1, 96>>>(argc == 1);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}
