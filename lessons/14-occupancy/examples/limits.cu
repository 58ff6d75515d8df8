// Asks the runtime what three kernels need, and how many blocks fit. It launches none of them.
#include <cstdio>

#include "course/cuda_check.hpp"

constexpr int faces = 6;

// Counts how often each face of a die was rolled. The data chooses the index.
__global__ void count_by_index(const int* rolls, int n, int* out) {
  int counts[faces] = {};
  for (int i = 0; i < n; ++i) ++counts[rolls[i]];
  for (int face = 0; face < faces; ++face) out[face] = counts[face];
}

// The same counts. Every element is visited, and the data chooses only what is added.
__global__ void count_by_visiting(const int* rolls, int n, int* out) {
  int counts[faces] = {};
  for (int i = 0; i < n; ++i) {
#pragma unroll
    for (int face = 0; face < faces; ++face) counts[face] += rolls[i] == face ? 1 : 0;
  }
  for (int face = 0; face < faces; ++face) out[face] = counts[face];
}

constexpr int run_length = 6144;  // 24 KiB of floats

// Each block reverses one run of values, by way of shared memory.
__global__ void __launch_bounds__(512) reverse_runs(float* values) {
  __shared__ float run[run_length];
  values += blockIdx.x * run_length;
  for (int i = threadIdx.x; i < run_length; i += blockDim.x) run[i] = values[i];
  __syncthreads();
  for (int i = threadIdx.x; i < run_length; i += blockDim.x) values[i] = run[run_length - 1 - i];
}

int main() {
  cudaFuncAttributes kernel;
  CUDA_CHECK(cudaFuncGetAttributes(&kernel, count_by_index));
  printf("count_by_index:    %zu bytes of local memory\n", kernel.localSizeBytes);
  CUDA_CHECK(cudaFuncGetAttributes(&kernel, count_by_visiting));
  printf("count_by_visiting: %zu bytes of local memory\n", kernel.localSizeBytes);

  for (int threads = 64; threads <= 512; threads *= 2) {
    int blocks = 0;
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse_runs, threads, 0));
    printf("%3d threads: %d blocks fit, %2d warps\n", threads, blocks, blocks * threads / 32);
  }
}
