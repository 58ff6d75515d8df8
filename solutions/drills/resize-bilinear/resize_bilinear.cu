// Drill resize-bilinear: resize an image.
#include "course/cuda_check.hpp"

constexpr int block_width = 32;
constexpr int block_height = 8;

// The two rows, or columns, of `in` that one of `out` lies between.
struct Neighbours {
  int first, second;
  float weight;  // Of the second
};

__device__ Neighbours neighbours_of(int index, int in_size, int out_size) {
  const float place = fmaxf((index + 0.5f) * in_size / out_size - 0.5f, 0.0f);
  const int first = place;
  // Beyond the centre of the last pixel, that pixel is both neighbours.
  return {first, min(first + 1, in_size - 1), place - first};
}

__device__ float blend(float first, float second, float weight) {
  return first + weight * (second - first);
}

__global__ void resize_kernel(const float* in, int in_height, int in_width, float* out,
                              int out_height, int out_width) {
  const int row = blockIdx.y * block_height + threadIdx.y;
  const int column = blockIdx.x * block_width + threadIdx.x;
  if (row >= out_height || column >= out_width) return;
  const Neighbours y = neighbours_of(row, in_height, out_height);
  const Neighbours x = neighbours_of(column, in_width, out_width);
  const float* const upper = in + static_cast<size_t>(y.first) * in_width;
  const float* const lower = in + static_cast<size_t>(y.second) * in_width;
  out[static_cast<size_t>(row) * out_width + column] =
      blend(blend(upper[x.first], upper[x.second], x.weight),
            blend(lower[x.first], lower[x.second], x.weight), y.weight);
}

void resize(const float* in, int in_height, int in_width, float* out, int out_height,
            int out_width) {
  const dim3 threads(block_width, block_height);
  const dim3 blocks((out_width + block_width - 1) / block_width,
                    (out_height + block_height - 1) / block_height);
  resize_kernel<<<blocks, threads>>>(in, in_height, in_width, out, out_height, out_width);
  CUDA_CHECK(cudaGetLastError());
}
