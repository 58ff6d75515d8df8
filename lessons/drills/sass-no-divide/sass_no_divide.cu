// Drill sass-no-divide: get the division out of the SASS.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;

__global__ void add_row_kernel(float* matrix, const float* bias, size_t elements, int columns) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < elements) matrix[i] += bias[i % columns];
}

void add_row(float* matrix, const float* bias, int rows, int columns) {
  const size_t elements = static_cast<size_t>(rows) * columns;
  const int blocks = (elements + threads_per_block - 1) / threads_per_block;
  add_row_kernel<<<blocks, threads_per_block>>>(matrix, bias, elements, columns);
  CUDA_CHECK(cudaGetLastError());
}
