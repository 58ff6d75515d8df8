// kind: race
// Block 0 adds up every block's partial sum as if __syncthreads waited for the whole grid.
#include <cstdio>

constexpr int BLOCKS = 16, THREADS = 64;

__device__ void combine(const int* partial, int* total) {
  int sum = 0;
  for (int b = 0; b < BLOCKS; ++b) sum += partial[b];  // here
  *total = sum;
}

__global__ void finish(const int* partial, int* total) { combine(partial, total); }

__global__ void sumIndices(int* partial, int* total) {
  __shared__ int blockTotal;
  if (threadIdx.x == 0) blockTotal = 0;
  __syncthreads();
  atomicAdd(&blockTotal, (int)(blockIdx.x * THREADS + threadIdx.x));
  __syncthreads();
  if (threadIdx.x == 0) partial[blockIdx.x] = blockTotal;  // here
#ifndef FIXED
  __syncthreads();
  if (blockIdx.x == 0 && threadIdx.x == 0) combine(partial, total);
#endif
}

int main() {
  int *partial, *total, result = 0;
  cudaMalloc(&partial, BLOCKS * sizeof(int));
  cudaMalloc(&total, sizeof(int));
  cudaMemset(partial, 0, BLOCKS * sizeof(int));
  sumIndices<<<BLOCKS, THREADS>>>(partial, total);
#ifdef FIXED
  finish<<<1, 1>>>(partial, total);
#endif
  cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d\n", result);
  cudaFree(partial);
  cudaFree(total);
  return 0;
}
