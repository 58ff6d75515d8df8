// Drill fleet-few-images: one binary for six GPUs.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;

__global__ void count_bits_kernel(const unsigned* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = __popc(in[i]);
}

void count_bits(const unsigned* in, int* out, int n) {
  if (n == 0) return;
  const int blocks = (n + threads_per_block - 1) / threads_per_block;
  count_bits_kernel<<<blocks, threads_per_block>>>(in, out, n);
  CUDA_CHECK(cudaGetLastError());
}
