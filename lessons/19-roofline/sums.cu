// Lesson 19, step 4: add up each column of a tall matrix.
#include "course/cuda_check.hpp"
#include "kernels.hpp"

constexpr int threads_per_block = 256;

// TODO 4: Profile this. Its loads are coalesced, and it reads each byte once. What holds it up?
__global__ void sum_columns(const float* matrix, float* sums, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float sum = 0.0f;
  for (int row = 0; row < rows; ++row) sum += matrix[row * columns + column];
  sums[column] = sum;
}

void column_sums(const float* matrix, float* sums, int rows, int columns) {
  // TODO 4: Cure what you have found.
  const int blocks = (columns + threads_per_block - 1) / threads_per_block;

  sum_columns<<<blocks, threads_per_block>>>(matrix, sums, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}
