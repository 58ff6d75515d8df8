// Lesson 19, step 2: mix eight tracks of sound into one.
#include "course/cuda_check.hpp"
#include "kernels.hpp"

constexpr int threads_per_block = 256;

// TODO 2: Profile this, and compare the bytes that it moves with those that the job needs.
__global__ void add_track(const float* track, const float* gain, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] += *gain * track[i];
}

void mix(const float* tracks, const float* gains, float* out, int n) {
  const int blocks = (n + threads_per_block - 1) / threads_per_block;
  // TODO 2: Cure what you have found.
  CUDA_CHECK(cudaMemsetAsync(out, 0, n * sizeof(float)));
  for (int t = 0; t < track_count; ++t) {
    add_track<<<blocks, threads_per_block>>>(tracks + t * n, gains + t, out, n);
  }

  CUDA_CHECK(cudaGetLastError());
}
