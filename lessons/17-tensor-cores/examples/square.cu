// One warp multiplies a 16 x 16 matrix by itself, from global memory and then from shared memory.
#include <cuda_pipeline_primitives.h>

#include <cstdio>

#include "../fragments.cuh"
#include "course/cuda_check.hpp"

__device__ void square(const half* matrix, int stride, float* result) {
  FragmentA left;
  FragmentB right;
  Accumulator sum;
  wmma::fill_fragment(sum, 0.0f);
  wmma::load_matrix_sync(left, matrix, stride);
  wmma::load_matrix_sync(right, matrix, stride);
  wmma::mma_sync(sum, left, right, sum);  // sum = left * right + sum
  wmma::store_matrix_sync(result, sum, 16, wmma::mem_row_major);
}

__global__ void from_global(const half* matrix, float* result) { square(matrix, 16, result); }

__global__ void from_shared(const half* matrix, float* result) {
  __shared__ __align__(32) half staged[16][24];  // Each row ends in 8 unused halves.
  const int row = threadIdx.x / 2;
  const int col = threadIdx.x % 2 * 8;

  __pipeline_memcpy_async(&staged[row][col], matrix + row * 16 + col, 16);
  __pipeline_commit();
  // Work that does not need `staged` could go here.
  __pipeline_wait_prior(0);  // This thread's 16 bytes have arrived.
  __syncthreads();           // So have those of all other threads.

  square(&staged[0][0], 24, result);
}

int main() {
  half matrix[256];
  for (half& element : matrix) element = 3.0f;

  half* device_matrix = nullptr;
  float* device_results = nullptr;
  float results[2][256];
  CUDA_CHECK(cudaMalloc(&device_matrix, sizeof matrix));
  CUDA_CHECK(cudaMalloc(&device_results, sizeof results));
  CUDA_CHECK(cudaMemcpy(device_matrix, matrix, sizeof matrix, cudaMemcpyHostToDevice));

  from_global<<<1, 32>>>(device_matrix, device_results);
  from_shared<<<1, 32>>>(device_matrix, device_results + 256);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(results, device_results, sizeof results, cudaMemcpyDeviceToHost));
  printf("from global memory %g, from shared memory %g\n", results[0][0], results[1][0]);
  CUDA_CHECK(cudaFree(device_matrix));
  CUDA_CHECK(cudaFree(device_results));
}
