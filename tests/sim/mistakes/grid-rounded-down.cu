// kind: uninitialized
// Integer division drops the last partial block, so the tail is never written before it is summed.
#include <cstdio>

__global__ void fillWithTwo(int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2;
}

__global__ void sumAll(const int* in, int* total, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(total, in[i]);  // here
}

int main() {
  const int n = 1000, threads = 256;
  int *values, *total, result = 0;
  cudaMalloc(&values, n * sizeof(int));
  cudaMalloc(&total, sizeof(int));
  cudaMemset(total, 0, sizeof(int));
#ifdef FIXED
  const int blocks = (n + threads - 1) / threads;
#else
  const int blocks = n / threads;
#endif
  fillWithTwo<<<blocks, threads>>>(values, n);
  sumAll<<<1, threads>>>(values, total, n);
  cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d\n", result);
  cudaFree(values);
  cudaFree(total);
  return 0;
}
