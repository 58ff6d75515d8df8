// kind: missing-wait
// A kernel in one stream consumes what a kernel in another produces, with nothing ordering them.
#include <cstdio>

__global__ void produce(int* values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = i % 4;  // here
}

__global__ void consume(const int* values, int* total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(total, values[i]);  // here
}

int main() {
  const int n = 4096;
  int *values, *total, result = 0;
  cudaMalloc(&values, n * sizeof(int));
  cudaMalloc(&total, sizeof(int));
  cudaMemset(values, 0, n * sizeof(int));
  cudaMemset(total, 0, sizeof(int));
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  produce<<<n / 256, 256, 0, first>>>(values);
#ifdef FIXED
  cudaEvent_t produced;
  cudaEventCreate(&produced);
  cudaEventRecord(produced, first);
  cudaStreamWaitEvent(second, produced, 0);
  cudaEventDestroy(produced);
#endif
  consume<<<n / 256, 256, 0, second>>>(values, total);
  cudaDeviceSynchronize();
  cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d\n", result);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
  cudaFree(values);
  cudaFree(total);
  return 0;
}
