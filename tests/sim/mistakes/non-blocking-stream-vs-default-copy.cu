// kind: missing-wait
// A plain cudaMemcpy is expected to wait for a kernel in a non-blocking stream, and does not.
#include <cstdio>
#include <vector>

__global__ void countDown(int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = n - i;  // here
}

int main() {
  const int n = 4096;
  std::vector<int> host(n);
  int* out;
  cudaMalloc(&out, n * sizeof(int));
  cudaMemset(out, 0, n * sizeof(int));
  cudaDeviceSynchronize();
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  countDown<<<n / 256, 256, 0, stream>>>(out, n);
#ifdef FIXED
  cudaStreamSynchronize(stream);
#endif
  cudaMemcpy(host.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost);  // here
  printf("%d %d\n", host[0], host[n - 1]);
  cudaDeviceSynchronize();
  cudaStreamDestroy(stream);
  cudaFree(out);
  return 0;
}
