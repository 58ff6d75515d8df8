// Lesson 19, step 2: mix eight tracks of sound into one.
#include "course/cuda_check.hpp"
#include "kernels.hpp"

constexpr int threads_per_block = 256;

// The sum stays in a register, so `out` is written once and never read.
__global__ void mix_tracks(const float* tracks, const float* gains, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0.0f;
  for (int t = 0; t < track_count; ++t) sum += gains[t] * tracks[t * n + i];
  out[i] = sum;
}

void mix(const float* tracks, const float* gains, float* out, int n) {
  const int blocks = (n + threads_per_block - 1) / threads_per_block;
  mix_tracks<<<blocks, threads_per_block>>>(tracks, gains, out, n);
  CUDA_CHECK(cudaGetLastError());
}
