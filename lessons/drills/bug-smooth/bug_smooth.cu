// Drill bug-smooth: find the bugs in a smoothing filter.
#include "course/cuda_check.hpp"

constexpr int most_columns = 256;

// One block smooths one row, which stays in shared memory from round to round.
__global__ void smooth_kernel(const int* in, int* out, int columns, int rounds) {
  __shared__ int row[most_columns];
  const int column = threadIdx.x;
  const bool is_inside = column < columns;
  const size_t i = static_cast<size_t>(blockIdx.x) * columns + column;
  int value = is_inside ? in[i] : 0;

  for (int round = 0; round < rounds; ++round) {
    if (is_inside) row[column] = value;
    __syncthreads();
    if (is_inside) {
      const int left = row[max(column - 1, 0)];
      const int right = row[min(column + 1, most_columns - 1)];
      value = (left + 2 * value + right) / 4;
    }
  }
  if (is_inside) out[i] = value;
}

void smooth(const int* in, int* out, int rows, int columns, int rounds) {
  smooth_kernel<<<rows, most_columns>>>(in, out, columns, rounds);
  CUDA_CHECK(cudaGetLastError());
}
