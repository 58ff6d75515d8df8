// Drill group-max: the largest float of each group.
#include <cmath>

#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int values_per_block = 8192;
constexpr int most_groups = 1024;

// As an int, the bits of a positive float grow with it, and are above those of any negative one.
// As an unsigned, the bits of a negative float shrink as it grows, and are above any positive
// one's.
__device__ void atomic_max(float* address, float value) {
  if (signbit(value)) {
    atomicMin(reinterpret_cast<unsigned*>(address), __float_as_uint(value));
  } else {
    atomicMax(reinterpret_cast<int*>(address), __float_as_int(value));
  }
}

__global__ void start_kernel(float* largest) { largest[threadIdx.x] = -INFINITY; }

__global__ void group_max_kernel(const float* values, const int* groups, int n, float* largest,
                                 int group_count) {
  __shared__ float in_block[most_groups];
  for (int g = threadIdx.x; g < group_count; g += blockDim.x) in_block[g] = -INFINITY;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomic_max(&in_block[groups[i]], values[i]);
  }
  __syncthreads();
  for (int g = threadIdx.x; g < group_count; g += blockDim.x) atomic_max(&largest[g], in_block[g]);
}

void group_max(const float* values, const int* groups, int n, float* largest, int group_count) {
  start_kernel<<<1, group_count>>>(largest);
  const int blocks = n / values_per_block + 1;
  group_max_kernel<<<blocks, threads_per_block>>>(values, groups, n, largest, group_count);
  CUDA_CHECK(cudaGetLastError());
}
