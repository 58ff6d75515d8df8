// kind: leak
// Each call allocates a scratch buffer and returns without freeing it.
#include <cstdio>

__global__ void multiples(int* out, int factor) { out[threadIdx.x] = factor * threadIdx.x; }

int lastMultiple(int factor) {
  const int n = 256;
  int *scratch, last = 0;
  cudaMalloc(&scratch, n * sizeof(int));  // here
  multiples<<<1, n>>>(scratch, factor);
  cudaMemcpy(&last, scratch + n - 1, sizeof(int), cudaMemcpyDeviceToHost);
#ifdef FIXED
  cudaFree(scratch);
#endif
  return last;
}

int main() {
  int total = 0;
  for (int factor = 1; factor <= 4; ++factor) total += lastMultiple(factor);
  printf("%d\n", total);
  return 0;
}
