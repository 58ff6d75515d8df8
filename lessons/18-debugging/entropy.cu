#include "course/cuda_check.hpp"
#include "kernels.hpp"

// TODO: step 2. Some items get a NaN. Find out where it is born.
__global__ void entropy_kernel(const int* votes, float* bits, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int total = 0;
  for (int k = 0; k < classes; ++k) total += votes[k * n + i];
  const float share_of_one_vote = 1.0f / total;
  float sum = 0;
  for (int k = 0; k < classes; ++k) {
    const float p = votes[k * n + i] * share_of_one_vote;
    const float surprise = -log2f(p);
    sum += p * surprise;
  }
  bits[i] = sum;
}

void entropy(const int* votes, float* bits, int n) {
  if (n == 0) return;
  const int threads_per_block = 256;
  const int blocks = (n + threads_per_block - 1) / threads_per_block;
  entropy_kernel<<<blocks, threads_per_block>>>(votes, bits, n);
  CUDA_CHECK(cudaGetLastError());
}
