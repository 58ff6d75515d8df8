// Drill convolve-1d: filter a signal.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int most_weights = 401;

__global__ void convolve_kernel(const float* in, const float* weights, float* out, int n,
                                int radius) {
  __shared__ float filter[most_weights];
  __shared__ float tile[threads_per_block + most_weights - 1];
  const int first = blockIdx.x * threads_per_block;

  for (int j = threadIdx.x; j <= 2 * radius; j += threads_per_block) filter[j] = weights[j];
  for (int j = threadIdx.x; j < threads_per_block + 2 * radius; j += threads_per_block) {
    const int from = first + j - radius;
    tile[j] = from >= 0 && from < n ? in[from] : 0.0f;
  }
  __syncthreads();

  const int i = first + threadIdx.x;
  if (i >= n) return;
  float sum = 0.0f;
  for (int j = 0; j <= 2 * radius; ++j) sum += filter[j] * tile[threadIdx.x + j];
  out[i] = sum;
}

void convolve(const float* in, const float* weights, float* out, int n, int radius) {
  const int blocks = n / threads_per_block + 1;
  convolve_kernel<<<blocks, threads_per_block>>>(in, weights, out, n, radius);
  CUDA_CHECK(cudaGetLastError());
}
