// Lesson 19, step 3: pass each sample through a polynomial.
#include "course/cuda_check.hpp"
#include "kernels.hpp"

constexpr int threads_per_block = 256;

// TODO 3: Profile this, cure its limiter, and profile it again.
__global__ void apply_curve(const float* in, const float* coefficients, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = in[i];
  float sum = 0.0f;
  for (int k = 0; k < coefficient_count; ++k) {
    sum += coefficients[k] * pow(x, k);
  }
  out[i] = sum;
}

void curve(const float* in, const float* coefficients, float* out, int n) {
  // TODO 3: If a thread takes several samples, launch fewer blocks.
  const int blocks = (n + threads_per_block - 1) / threads_per_block;

  apply_curve<<<blocks, threads_per_block>>>(in, coefficients, out, n);
  CUDA_CHECK(cudaGetLastError());
}
