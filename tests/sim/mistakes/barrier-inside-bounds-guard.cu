// kind: sync
// A __syncthreads sits inside the bounds guard; the spare warp skips it and waits at a later one.
#include <cstdio>
#include <vector>

constexpr int BLOCK = 128;

__global__ void mirrorThenRotate(int* data, int n) {
  __shared__ int loaded[BLOCK], mirrored[BLOCK];
  int t = threadIdx.x;
  if (t < n) {
    loaded[t] = data[t];
#ifdef FIXED
  }
  __syncthreads();
  if (t < n) {
#else
    __syncthreads();  // here
#endif
    mirrored[t] = loaded[n - 1 - t];
  }
  __syncthreads();
  if (t < n) data[t] = mirrored[(t + 1) % n];
}

int main() {
  const int n = 96;
  std::vector<int> host(n);
  for (int i = 0; i < n; ++i) host[i] = i;
  int* data;
  cudaMalloc(&data, n * sizeof(int));
  cudaMemcpy(data, host.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  mirrorThenRotate<<<1, BLOCK>>>(data, n);
  cudaMemcpy(host.data(), data, n * sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d %d\n", host[0], host[n - 1]);
  cudaFree(data);
  return 0;
}
