// Drill fleet-shared-table: a table that not every GPU can hold.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 1024;

__global__ void shared_table_kernel(const float* table, int entries, const int* keys, float* out,
                                    int n) {
  extern __shared__ float shared_table[];
  for (int i = threadIdx.x; i < entries; i += blockDim.x) shared_table[i] = table[i];
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    out[i] = shared_table[keys[i]];
  }
}

static int attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

void look_up(const float* table, int entries, const int* keys, float* out, int n) {
  // Each block loads the whole table, so there is at most one for each multiprocessor.
  const int blocks =
      min(n / (8 * threads_per_block) + 1, attribute(cudaDevAttrMultiProcessorCount));
  const int bytes = entries * sizeof(float);
  CUDA_CHECK(cudaFuncSetAttribute(shared_table_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  bytes));
  shared_table_kernel<<<blocks, threads_per_block, bytes>>>(table, entries, keys, out, n);
  CUDA_CHECK(cudaGetLastError());
}
