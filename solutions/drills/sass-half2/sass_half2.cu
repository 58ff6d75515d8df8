// Drill sass-half2: make HFMA2 and LDG.E.128 appear.
#include <cuda_fp16.h>

#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int halves_per_vector = 8;

__global__ void add_squares_kernel(const __half* x, __half* y, int n) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int vectors = n / halves_per_vector;
  if (thread < vectors) {
    const float4 x_vector = reinterpret_cast<const float4*>(x)[thread];
    float4 y_vector = reinterpret_cast<float4*>(y)[thread];
    // These copies only give the same registers another type.
    __half2_raw xs[4], ys[4];
    memcpy(xs, &x_vector, sizeof xs);
    memcpy(ys, &y_vector, sizeof ys);
    for (int pair = 0; pair < 4; ++pair) ys[pair] = __hfma2(xs[pair], xs[pair], ys[pair]);
    memcpy(&y_vector, ys, sizeof ys);
    reinterpret_cast<float4*>(y)[thread] = y_vector;
  }
  const int in_tail = vectors * halves_per_vector + thread;
  if (in_tail < n) y[in_tail] = __hfma(x[in_tail], x[in_tail], y[in_tail]);
}

void add_squares(const __half* x, __half* y, int n) {
  const int blocks = n / (halves_per_vector * threads_per_block) + 1;
  add_squares_kernel<<<blocks, threads_per_block>>>(x, y, n);
  CUDA_CHECK(cudaGetLastError());
}
