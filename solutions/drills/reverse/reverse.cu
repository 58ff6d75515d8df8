// Drill reverse: reverse an array in place.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;

// One thread owns both ends of a pair, so no other can overwrite what it has yet to read.
__global__ void reverse_kernel(int* data, int n) {
  const int left = blockIdx.x * blockDim.x + threadIdx.x;
  if (left >= n / 2) return;
  const int right = n - 1 - left;
  const int kept = data[left];
  data[left] = data[right];
  data[right] = kept;
}

void reverse(int* data, int n) {
  const int pairs = n / 2;
  if (pairs == 0) return;
  const int blocks = (pairs + threads_per_block - 1) / threads_per_block;
  reverse_kernel<<<blocks, threads_per_block>>>(data, n);
  CUDA_CHECK(cudaGetLastError());
}
