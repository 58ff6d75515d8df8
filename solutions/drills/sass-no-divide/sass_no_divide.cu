// Drill sass-no-divide: get the division out of the SASS.
#include "course/cuda_check.hpp"

constexpr int block_width = 32;
constexpr int block_height = 8;

// The rows go along the grid's x, since its y has room for only 65,535 blocks.
__global__ void add_row_kernel(float* matrix, const float* bias, int rows, int columns) {
  const int row = blockIdx.x * block_height + threadIdx.y;
  const int column = blockIdx.y * block_width + threadIdx.x;
  if (row >= rows || column >= columns) return;
  matrix[static_cast<size_t>(row) * columns + column] += bias[column];
}

void add_row(float* matrix, const float* bias, int rows, int columns) {
  const dim3 blocks((rows + block_height - 1) / block_height,
                    (columns + block_width - 1) / block_width);
  add_row_kernel<<<blocks, dim3(block_width, block_height)>>>(matrix, bias, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}
