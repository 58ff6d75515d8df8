// kind: race
// Many threads update one global total with a plain +=, so most additions are lost.
#include <cstdio>
#include <vector>

__global__ void sumAll(const int* in, int* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
#ifdef FIXED
  atomicAdd(total, in[i]);
#else
  *total += in[i];  // here
#endif
}

int main() {
  const int n = 2000;
  std::vector<int> host(n);
  for (int i = 0; i < n; ++i) host[i] = i % 10;
  int *in, *total, result = 0;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&total, sizeof(int));
  cudaMemcpy(in, host.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(total, 0, sizeof(int));
  sumAll<<<(n + 255) / 256, 256>>>(in, total, n);
  cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d\n", result);
  cudaFree(in);
  cudaFree(total);
  return 0;
}
