// Drill max-pool: max pooling.
#include "course/cuda_check.hpp"

constexpr int block_width = 32;
constexpr int block_height = 8;

__host__ __device__ int divide_up(int count, int by) { return (count + by - 1) / by; }
__device__ int clamped(int index, int size) { return min(max(index, 0), size - 1); }

__global__ void pool_kernel(const float* in, float* out, int height, int width) {
  constexpr int tile_width = 2 * block_width + 1;
  constexpr int tile_height = 2 * block_height + 1;
  __shared__ float tile[tile_height][tile_width];
  const size_t plane = blockIdx.x;
  const int top = blockIdx.z * block_height;
  const int left = blockIdx.y * block_width;

  // Outside the image its nearest pixel stands in. That one is in the same square already.
  for (int y = threadIdx.y; y < tile_height; y += block_height) {
    const float* const pixels = in + (plane * height + clamped(2 * top + y - 1, height)) * width;
    for (int x = threadIdx.x; x < tile_width; x += block_width) {
      tile[y][x] = pixels[clamped(2 * left + x - 1, width)];
    }
  }
  __syncthreads();

  const int out_height = divide_up(height, 2);
  const int out_width = divide_up(width, 2);
  const int row = top + threadIdx.y;
  const int column = left + threadIdx.x;
  if (row >= out_height || column >= out_width) return;
  float largest = -INFINITY;
  for (int y = 0; y < 3; ++y) {
    for (int x = 0; x < 3; ++x) {
      largest = fmaxf(largest, tile[2 * threadIdx.y + y][2 * threadIdx.x + x]);
    }
  }
  out[(plane * out_height + row) * out_width + column] = largest;
}

void max_pool(const float* in, float* out, int planes, int height, int width) {
  // Only a grid's width may be above 65,535, so the planes go there.
  const dim3 blocks(planes, divide_up(width, 2 * block_width), divide_up(height, 2 * block_height));
  pool_kernel<<<blocks, dim3(block_width, block_height)>>>(in, out, height, width);
  CUDA_CHECK(cudaGetLastError());
}
