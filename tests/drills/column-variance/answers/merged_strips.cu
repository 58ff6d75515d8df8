// Floats alone: Welford's update within a strip of rows, and Chan's rule to merge the strips.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 128;
constexpr int most_strips = 256;

struct Moments {
  float count, mean, squares;
};

__device__ Moments merged(Moments a, Moments b) {
  const float count = a.count + b.count;
  const float step = b.mean - a.mean;
  const float share = b.count / count;
  return {count, a.mean + step * share, a.squares + b.squares + step * step * a.count * share};
}

__global__ void strip_kernel(const float* in, Moments* parts, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  Moments moments{};
  for (size_t row = blockIdx.y; row < rows; row += gridDim.y) {
    moments = merged(moments, {1, in[row * columns + column], 0});
  }
  parts[blockIdx.y * columns + column] = moments;
}

__global__ void merge_kernel(const Moments* parts, float* variances, int strips, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  Moments moments{};
  for (int strip = 0; strip < strips; ++strip) {
    moments = merged(moments, parts[strip * columns + column]);
  }
  variances[column] = moments.squares / moments.count;
}

void column_variance(const float* in, float* variances, int rows, int columns) {
  const int strips = min(rows / 64 + 1, most_strips);
  const int blocks = (columns + threads_per_block - 1) / threads_per_block;
  Moments* parts = nullptr;
  CUDA_CHECK(cudaMalloc(&parts, strips * columns * sizeof(Moments)));
  strip_kernel<<<dim3(blocks, strips), threads_per_block>>>(in, parts, rows, columns);
  merge_kernel<<<blocks, threads_per_block>>>(parts, variances, strips, columns);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFree(parts));
}
