// Drill ptx-dp4a: four products in one instruction.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;

// Each of the two words holds four bytes.
__device__ int add_dot(unsigned activations, int weights, int sum) {
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(activations), "r"(weights));
  return sum;
}

__global__ void add_dots_kernel(const unsigned* activations, const int* weights, int* sums, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sums[i] = add_dot(activations[i], weights[i], sums[i]);
}

void add_dots(const unsigned char* activations, const signed char* weights, int* sums, int n) {
  if (n == 0) return;
  const int blocks = (n + threads_per_block - 1) / threads_per_block;
  add_dots_kernel<<<blocks, threads_per_block>>>(reinterpret_cast<const unsigned*>(activations),
                                                 reinterpret_cast<const int*>(weights), sums, n);
  CUDA_CHECK(cudaGetLastError());
}
