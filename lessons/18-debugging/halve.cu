#include "course/cuda_check.hpp"
#include "kernels.hpp"

__device__ float mean_of_square(const float* image, int width, int top, int left) {
  const float* corner = image + top * width + left;
  return (corner[0] + corner[1] + corner[width] + corner[width + 1]) / 4;
}

// TODO: step 1. Some images come out wrong. Find out which elements a wrong pixel is made from.
__global__ void halve_kernel(const float* in, float* out, int height, int width) {
  const int out_height = height / 2;
  const int out_width = width / 2;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < out_height && col < out_width) {
    out[row * out_width + col] = mean_of_square(in, 2 * out_width, 2 * row, 2 * col);
  }
}

void halve(const float* in, float* out, int height, int width) {
  if (height < 2 || width < 2) return;
  const dim3 threads(32, 8);
  const dim3 blocks((width / 2 + threads.x - 1) / threads.x,
                    (height / 2 + threads.y - 1) / threads.y);
  halve_kernel<<<blocks, threads>>>(in, out, height, width);
  CUDA_CHECK(cudaGetLastError());
}
