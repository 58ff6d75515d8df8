// Drill box-blur: blur an image.
#include "course/cuda_check.hpp"

constexpr int radius = 2;
constexpr int side = 2 * radius + 1;
constexpr int block_width = 32;
constexpr int block_height = 8;

__device__ int clamped(int index, int size) { return min(max(index, 0), size - 1); }

__global__ void box_blur_kernel(const float* in, float* out, int height, int width) {
  constexpr int tile_width = block_width + 2 * radius;
  constexpr int tile_height = block_height + 2 * radius;
  __shared__ float tile[tile_height][tile_width];
  const int top = blockIdx.y * block_height;
  const int left = blockIdx.x * block_width;

  for (int y = threadIdx.y; y < tile_height; y += block_height) {
    const size_t row = clamped(top + y - radius, height);
    for (int x = threadIdx.x; x < tile_width; x += block_width) {
      tile[y][x] = in[row * width + clamped(left + x - radius, width)];
    }
  }
  __syncthreads();

  const int row = top + threadIdx.y;
  const int column = left + threadIdx.x;
  if (row >= height || column >= width) return;
  float sum = 0.0f;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) sum += tile[threadIdx.y + y][threadIdx.x + x];
  }
  out[static_cast<size_t>(row) * width + column] = sum / (side * side);
}

void box_blur(const float* in, float* out, int height, int width) {
  const dim3 blocks((width + block_width - 1) / block_width,
                    (height + block_height - 1) / block_height);
  box_blur_kernel<<<blocks, dim3(block_width, block_height)>>>(in, out, height, width);
  CUDA_CHECK(cudaGetLastError());
}
