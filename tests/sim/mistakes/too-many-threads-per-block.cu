// kind: api-error
// One block of 2048 threads is over the limit, so the launch fails and nobody checks.
#include <cstdio>
#include <vector>

__global__ void increment(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += 1;
}

int main() {
  const int n = 2048;
  std::vector<int> host(n, 41);
  int* data;
  cudaMalloc(&data, n * sizeof(int));
  cudaMemcpy(data, host.data(), n * sizeof(int), cudaMemcpyHostToDevice);
#ifdef FIXED
  increment<<<n / 256, 256>>>(data, n);
#else
  increment<<<1, n>>>(data, n);  // here
#endif
  cudaMemcpy(host.data(), data, n * sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d %d\n", host[0], host[n - 1]);
  cudaFree(data);
  return 0;
}
