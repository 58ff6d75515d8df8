// Lesson 19, step 4: add up each column of a tall matrix.
#include "course/cuda_check.hpp"
#include "kernels.hpp"

constexpr int threads_per_block = 256;
constexpr int rows_per_block = 64;

// blockIdx.x chooses a band of rows, and blockIdx.y a group of columns.
__global__ void sum_columns(const float* matrix, float* sums, int rows, int columns) {
  const int column = blockIdx.y * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  const int first_row = blockIdx.x * rows_per_block;
  const int end_row = min(first_row + rows_per_block, rows);
  float sum = 0.0f;
  for (int row = first_row; row < end_row; ++row) sum += matrix[row * columns + column];
  atomicAdd(&sums[column], sum);
}

void column_sums(const float* matrix, float* sums, int rows, int columns) {
  CUDA_CHECK(cudaMemsetAsync(sums, 0, columns * sizeof(float)));
  const dim3 blocks((rows + rows_per_block - 1) / rows_per_block,
                    (columns + threads_per_block - 1) / threads_per_block);
  sum_columns<<<blocks, threads_per_block>>>(matrix, sums, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}
