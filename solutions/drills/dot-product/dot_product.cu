// Drill dot-product: an exact dot product.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int samples_per_block = 32 * threads_per_block;

__global__ void dot_kernel(const short* a, const short* b, int n, long long* total) {
  long long sum = 0;  // One product fits an int, but the sum of two may not.
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sum += a[i] * b[i];
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  // atomicAdd takes no signed 64-bit integer. An unsigned addition gives the same bits.
  if (threadIdx.x % 32 == 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), sum);
}

void dot_product(const short* a, const short* b, int n, long long* total) {
  CUDA_CHECK(cudaMemsetAsync(total, 0, sizeof *total));
  dot_kernel<<<n / samples_per_block + 1, threads_per_block>>>(a, b, n, total);
  CUDA_CHECK(cudaGetLastError());
}
