// Drill bug-negative: find the bugs in a photo negative.
#include "course/cuda_check.hpp"

constexpr int block_width = 8;
constexpr int block_height = 32;

__global__ void negative_kernel(const unsigned char* in, unsigned char* out, int height, int width,
                                int pitch) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= height || column >= pitch) return;
  const int i = row * pitch + column;
  out[i] = 255 - in[i];
}

void negative(const unsigned char* in, unsigned char* out, int height, int width, int pitch) {
  const dim3 threads(block_width, block_height);
  const dim3 blocks((width + threads.x - 1) / threads.x, (height + threads.x - 1) / threads.y);
  negative_kernel<<<blocks, threads>>>(in, out, height, width, pitch);
  CUDA_CHECK(cudaGetLastError());
}
