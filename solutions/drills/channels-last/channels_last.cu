// Drill channels-last: put the channels last.
#include "course/cuda_check.hpp"

constexpr int tile_size = 32;
constexpr int block_height = 8;

__host__ __device__ int tiles_for(int count) { return (count + tile_size - 1) / tile_size; }

// An image is a matrix with a row for each channel. A block transposes one tile of it.
__global__ void transpose_kernel(const float* in, float* out, int channels, int pixels) {
  __shared__ float tile[tile_size][tile_size + 1];  // The padding spreads a column over the banks.
  const size_t image = blockIdx.x / tiles_for(pixels);
  const int first_pixel = blockIdx.x % tiles_for(pixels) * tile_size;
  const int first_channel = blockIdx.y * tile_size;

  for (int y = threadIdx.y; y < tile_size; y += block_height) {
    const int channel = first_channel + y;
    const int pixel = first_pixel + threadIdx.x;
    if (channel < channels && pixel < pixels) {
      tile[y][threadIdx.x] = in[(image * channels + channel) * pixels + pixel];
    }
  }
  __syncthreads();
  for (int y = threadIdx.y; y < tile_size; y += block_height) {
    const int channel = first_channel + threadIdx.x;
    const int pixel = first_pixel + y;
    if (channel < channels && pixel < pixels) {
      out[(image * pixels + pixel) * channels + channel] = tile[threadIdx.x][y];
    }
  }
}

void channels_last(const float* in, float* out, int images, int channels, int height, int width) {
  const int pixels = height * width;
  // Only a grid's width may be above 65,535, so it counts both the images and their pixels.
  const dim3 blocks(images * tiles_for(pixels), tiles_for(channels));
  transpose_kernel<<<blocks, dim3(tile_size, block_height)>>>(in, out, channels, pixels);
  CUDA_CHECK(cudaGetLastError());
}
