// kind: uninitialized
// Threads past the end of the input leave their shared slots unset, and the reduction adds them in.
#include <cstdio>
#include <vector>

constexpr int BLOCK = 128;

__global__ void sumOfSquares(const int* in, int* out, int n) {
  __shared__ int part[BLOCK];
  int t = threadIdx.x;
#ifdef FIXED
  part[t] = 0;
#endif
  if (t < n) part[t] = in[t] * in[t];
  __syncthreads();
  for (int step = BLOCK / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];  // here
    __syncthreads();
  }
  if (t == 0) *out = part[0];
}

int main() {
  const int n = 100;
  std::vector<int> host(n, 3);
  int *in, *out, result = 0;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&out, sizeof(int));
  cudaMemcpy(in, host.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  sumOfSquares<<<1, BLOCK>>>(in, out, n);
  cudaMemcpy(&result, out, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d\n", result);
  cudaFree(in);
  cudaFree(out);
  return 0;
}
