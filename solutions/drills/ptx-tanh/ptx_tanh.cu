// Drill ptx-tanh: GELU with the hardware tanh.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;

__device__ float rough_tanh(float x) {
  float y;
  asm("tanh.approx.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}

__global__ void gelu_kernel(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = in[i];
  out[i] = 0.5f * x * (1.0f + rough_tanh(0.7978845608f * (x + 0.044715f * x * x * x)));
}

void gelu(const float* in, float* out, int n) {
  if (n == 0) return;
  const int blocks = (n + threads_per_block - 1) / threads_per_block;
  gelu_kernel<<<blocks, threads_per_block>>>(in, out, n);
  CUDA_CHECK(cudaGetLastError());
}
