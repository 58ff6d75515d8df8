// Drill sass-no-double: get the doubles out of the SASS.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;

__global__ void bell_curve_kernel(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = in[i];
  out[i] = 0.3989422804f * expf(-0.5f * x * x);
}

void bell_curve(const float* in, float* out, int n) {
  if (n == 0) return;
  const int blocks = (n + threads_per_block - 1) / threads_per_block;
  bell_curve_kernel<<<blocks, threads_per_block>>>(in, out, n);
  CUDA_CHECK(cudaGetLastError());
}
