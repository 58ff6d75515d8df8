// Drill sort-rows: sort each row.
#include <climits>

#include "course/cuda_check.hpp"

constexpr int most_columns = 1024;

// A bitonic network. One block sorts one row, and each thread holds one element.
__global__ void sort_rows_kernel(const int* in, int* out, int columns) {
  __shared__ int row[most_columns];
  const int column = threadIdx.x;
  const bool is_inside = column < columns;
  const size_t i = static_cast<size_t>(blockIdx.x) * columns + column;
  int value = is_inside ? in[i] : INT_MAX;  // The padding sorts to the end.

  // Each round merges a rising run and a falling one into a run of twice the length.
  for (int run = 2; run <= blockDim.x; run *= 2) {
    const bool falls = column & run;
    for (int distance = run / 2; distance > 0; distance /= 2) {
      row[column] = value;
      __syncthreads();
      const int other = row[column ^ distance];
      __syncthreads();  // The next step overwrites the row.
      const bool is_second = column & distance;
      value = is_second == falls ? min(value, other) : max(value, other);
    }
  }
  if (is_inside) out[i] = value;
}

void sort_rows(const int* in, int* out, int rows, int columns) {
  int threads = 32;
  while (threads < columns) threads *= 2;
  sort_rows_kernel<<<rows, threads>>>(in, out, columns);
  CUDA_CHECK(cudaGetLastError());
}
