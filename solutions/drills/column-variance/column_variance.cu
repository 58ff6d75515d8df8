// Drill column-variance: the variance of each column.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int strip_rows = 64;

// In the end two nearly equal numbers are subtracted, so floats would keep too few digits.
struct Sums {
  double values, squares;
};

// A thread takes one column of a strip of rows. Its neighbour takes the next column.
__global__ void sum_kernel(const float* in, Sums* sums, int rows, int columns) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = thread % columns;
  const int top = thread / columns * strip_rows;
  if (top >= rows) return;
  const int count = min(strip_rows, rows - top);
  const float* const strip = in + static_cast<size_t>(top) * columns + column;

  // Most GPUs are slow with doubles. Floats do for the small distances from the first element.
  const float first = strip[0];
  float distances = 0.0f, squares = 0.0f;
  for (int row = 1; row < count; ++row) {
    const float distance = strip[row * columns] - first;
    distances += distance;
    squares += distance * distance;
  }
  const double shift = first;
  atomicAdd(&sums[column].values, distances + count * shift);
  atomicAdd(&sums[column].squares, squares + 2 * shift * distances + count * shift * shift);
}

__global__ void variance_kernel(const Sums* sums, float* variances, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  const double mean = sums[column].values / rows;
  variances[column] = sums[column].squares / rows - mean * mean;
}

int divide_up(int count, int by) { return (count + by - 1) / by; }

void column_variance(const float* in, float* variances, int rows, int columns) {
  Sums* sums = nullptr;
  CUDA_CHECK(cudaMalloc(&sums, columns * sizeof(Sums)));
  CUDA_CHECK(cudaMemsetAsync(sums, 0, columns * sizeof(Sums)));
  const int blocks = divide_up(divide_up(rows, strip_rows) * columns, threads_per_block);
  sum_kernel<<<blocks, threads_per_block>>>(in, sums, rows, columns);
  const int final_blocks = divide_up(columns, threads_per_block);
  variance_kernel<<<final_blocks, threads_per_block>>>(sums, variances, rows, columns);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFree(sums));
}
