// kind: api-error
// The short result is copied back with the size of the long input, so the copy fails unnoticed.
#include <cstdio>
#include <vector>

__global__ void sumPairs(const int* in, int* out, int pairs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < pairs) out[i] = in[2 * i] + in[2 * i + 1];
}

int main() {
  const int n = 2048, pairs = n / 2;
  std::vector<int> host(n);
  for (int i = 0; i < n; ++i) host[i] = i;
  int *in, *out;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&out, pairs * sizeof(int));
  cudaMemcpy(in, host.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  sumPairs<<<pairs / 256, 256>>>(in, out, pairs);
#ifdef FIXED
  cudaMemcpy(host.data(), out, pairs * sizeof(int), cudaMemcpyDeviceToHost);
#else
  cudaMemcpy(host.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost);  // here
#endif
  printf("%d %d\n", host[0], host[pairs - 1]);
  cudaFree(in);
  cudaFree(out);
  return 0;
}
