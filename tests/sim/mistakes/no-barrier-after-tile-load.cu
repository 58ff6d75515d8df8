// kind: race
// Threads read each other's shared tile entries with no __syncthreads after the load.
#include <cstdio>
#include <vector>

constexpr int BLOCK = 256;

__global__ void mirrorEachBlock(int* data) {
  __shared__ int tile[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  tile[t] = data[i];  // here
#ifdef FIXED
  __syncthreads();
#endif
  data[i] = tile[BLOCK - 1 - t];  // here
}

int main() {
  const int n = 4 * BLOCK;
  std::vector<int> host(n);
  for (int i = 0; i < n; ++i) host[i] = i;
  int* data;
  cudaMalloc(&data, n * sizeof(int));
  cudaMemcpy(data, host.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  mirrorEachBlock<<<n / BLOCK, BLOCK>>>(data);
  cudaMemcpy(host.data(), data, n * sizeof(int), cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += host[i] != i / BLOCK * BLOCK + BLOCK - 1 - i % BLOCK;
  printf("first %d wrong %d\n", host[0], wrong);
  cudaFree(data);
  return 0;
}
