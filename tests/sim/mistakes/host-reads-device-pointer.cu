// kind: invalid-pointer
// The host reads the answer through the cudaMalloc pointer instead of copying it back.
#include <cstdio>

__global__ void countMultiplesOfThree(int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && i % 3 == 0) atomicAdd(count, 1);
}

int main() {
  const int n = 500;
  int *count, result = 0;
  cudaMalloc(&count, sizeof(int));
  cudaMemset(count, 0, sizeof(int));
  countMultiplesOfThree<<<(n + 127) / 128, 128>>>(count, n);
  cudaDeviceSynchronize();
#ifdef FIXED
  cudaMemcpy(&result, count, sizeof(int), cudaMemcpyDeviceToHost);
#else
  result = *count;  // here
#endif
  printf("%d\n", result);
  cudaFree(count);
  return 0;
}
