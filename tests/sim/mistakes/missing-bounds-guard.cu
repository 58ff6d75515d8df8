// kind: out-of-bounds
// The grid is rounded up to whole blocks, but the spare threads are not told to stop.
#include <cstdio>
#include <vector>

__global__ void triple(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef FIXED
  if (i >= n) return;
#endif
  data[i] *= 3;  // here
}

int main() {
  const int n = 1000;
  std::vector<int> host(n);
  for (int i = 0; i < n; ++i) host[i] = i;
  int* data;
  cudaMalloc(&data, n * sizeof(int));
  cudaMemcpy(data, host.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  triple<<<(n + 255) / 256, 256>>>(data, n);
  cudaMemcpy(host.data(), data, n * sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d %d\n", host[1], host[n - 1]);
  cudaFree(data);
  return 0;
}
