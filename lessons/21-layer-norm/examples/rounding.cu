// Two ways to lose a result to rounding, and how to keep it.
#include <cuda_bf16.h>

#include <cstdio>

#include "course/cuda_check.hpp"

using bf16 = __nv_bfloat16;

__global__ void add_ones(int count) {
  const bf16 one = bf16(1.0f);
  bf16 narrow = bf16(0.0f);
  float wide = 0.0f;
  for (int i = 0; i < count; ++i) {
    narrow = narrow + one;
    wide += float(one);
  }
  printf("%d ones: %g in bf16, %g in float\n", count, float(narrow), wide);
}

// One value in 32 is 1020, and the others are 1016.
__device__ float value(int i) { return i % 32 == 0 ? 1020.0f : 1016.0f; }

__global__ void variance(int count) {
  float sum = 0.0f;
  float squares = 0.0f;
  for (int i = 0; i < count; ++i) {
    sum += value(i);
    squares += value(i) * value(i);
  }
  const float mean = sum / count;

  float deviations = 0.0f;
  for (int i = 0; i < count; ++i) deviations += (value(i) - mean) * (value(i) - mean);
  printf("variance: %.3f from the squares, %.3f from the deviations\n",
         squares / count - mean * mean, deviations / count);
}

int main() {
  add_ones<<<1, 1>>>(1000);
  variance<<<1, 1>>>(4096);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}
