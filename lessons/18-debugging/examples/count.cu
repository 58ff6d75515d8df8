// One block adds up 64 ones with a tree in shared memory. Wrong on purpose.
#include <cstdio>

#include "course/cuda_check.hpp"

constexpr int n = 64;

__global__ void count(int* total) {
  __shared__ int partial[n];
  const int t = threadIdx.x;
  partial[t] = 1;
  __syncthreads();
  for (int half = n / 2; half > 1; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) *total = partial[0];
}

int main() {
  int* total = nullptr;
  CUDA_CHECK(cudaMalloc(&total, sizeof(int)));
  count<<<1, n>>>(total);
  CUDA_CHECK(cudaGetLastError());
  int result = 0;
  CUDA_CHECK(cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost));
  std::printf("got %d, expected %d\n", result, n);
  CUDA_CHECK(cudaFree(total));
}
