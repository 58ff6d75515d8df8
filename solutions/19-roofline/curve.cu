// Lesson 19, step 3: pass each sample through a polynomial.
#include "course/cuda_check.hpp"
#include "kernels.hpp"

constexpr int threads_per_block = 256;
constexpr int samples_per_thread = 4;
constexpr int samples_per_block = threads_per_block * samples_per_thread;

// Horner's rule: c[0] + x * (c[1] + x * (...)) takes one multiply-add for each power of x.
__device__ float polynomial(const float* coefficients, float x) {
  float sum = coefficients[coefficient_count - 1];
  for (int k = coefficient_count - 2; k >= 0; --k) sum = sum * x + coefficients[k];
  return sum;
}

// A thread starts all its loads before it uses any, so their waits overlap.
__global__ void apply_curve(const float* in, const float* coefficients, float* out, int n) {
  const int first = blockIdx.x * samples_per_block + threadIdx.x;
  float x[samples_per_thread];
  for (int s = 0; s < samples_per_thread; ++s) {
    const int i = first + s * threads_per_block;
    x[s] = i < n ? in[i] : 0.0f;
  }
  for (int s = 0; s < samples_per_thread; ++s) x[s] = polynomial(coefficients, x[s]);
  for (int s = 0; s < samples_per_thread; ++s) {
    const int i = first + s * threads_per_block;
    if (i < n) out[i] = x[s];
  }
}

void curve(const float* in, const float* coefficients, float* out, int n) {
  const int blocks = (n + samples_per_block - 1) / samples_per_block;
  apply_curve<<<blocks, threads_per_block>>>(in, coefficients, out, n);
  CUDA_CHECK(cudaGetLastError());
}
