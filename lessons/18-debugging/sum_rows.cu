#include "course/cuda_check.hpp"
#include "kernels.hpp"

constexpr int most_threads = 256;

// TODO: step 3. Rows of some lengths lose a part of their sum. Find out which part, and where.
__global__ void sum_rows_kernel(const int* in, int* sums, int cols) {
  __shared__ int partial[most_threads];
  const int* row = in + blockIdx.x * cols;
  const int t = threadIdx.x;
  int sum = 0;
  for (int col = t; col < cols; col += blockDim.x) sum += row[col];
  partial[t] = sum;
  __syncthreads();
  for (int count = blockDim.x; count > 1; count /= 2) {
    const int half = count / 2;
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// One block adds up each row. A short row gets only as many warps as it can keep busy.
void sum_rows(const int* in, int* sums, int rows, int cols) {
  if (rows == 0) return;
  const int warps = cols == 0 ? 1 : (cols + 31) / 32;
  const int threads_per_block = warps * 32 < most_threads ? warps * 32 : most_threads;
  sum_rows_kernel<<<rows, threads_per_block>>>(in, sums, cols);
  CUDA_CHECK(cudaGetLastError());
}
