// Drill rope: rotary position embedding.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;

// All heads of a token turn by the same angles, so one thread serves one pair in each of them.
__global__ void rope_kernel(float* x, const int* positions, const float* cosines,
                            const float* sines, int tokens, int heads, int half) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int token = thread / half;
  const int column = thread % half;
  if (token >= tokens) return;
  const size_t entry = static_cast<size_t>(positions[token]) * half + column;
  const float c = cosines[entry];
  const float s = sines[entry];
  for (int head = 0; head < heads; ++head) {
    float* const vector = x + (static_cast<size_t>(token) * heads + head) * 2 * half;
    const float a = vector[column];
    const float b = vector[column + half];
    vector[column] = a * c - b * s;
    vector[column + half] = a * s + b * c;
  }
}

void rope(float* x, const int* positions, const float* cosines, const float* sines, int tokens,
          int heads, int dim) {
  const int half = dim / 2;
  const int blocks = (tokens * half + threads_per_block - 1) / threads_per_block;
  rope_kernel<<<blocks, threads_per_block>>>(x, positions, cosines, sines, tokens, heads, half);
  CUDA_CHECK(cudaGetLastError());
}
