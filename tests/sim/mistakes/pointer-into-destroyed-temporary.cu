// kind: use-after-free
// A raw pointer is taken from a temporary owner, which frees the memory before the kernel runs.
#include <cstdio>
#include <vector>

struct DeviceCopy {
  int* ptr = nullptr;
  explicit DeviceCopy(const std::vector<int>& v) {
    cudaMalloc(&ptr, v.size() * sizeof(int));
    cudaMemcpy(ptr, v.data(), v.size() * sizeof(int), cudaMemcpyHostToDevice);
  }
  DeviceCopy(const DeviceCopy&) = delete;
  ~DeviceCopy() { cudaFree(ptr); }  // here
};

__global__ void weigh(const int* weights, int* out) {
  out[threadIdx.x] = weights[threadIdx.x] * threadIdx.x;  // here
}

int main() {
  const int n = 64;
  std::vector<int> host(n, 5);
  int* out;
  cudaMalloc(&out, n * sizeof(int));
#ifdef FIXED
  DeviceCopy owner(host);
  const int* weights = owner.ptr;
#else
  const int* weights = DeviceCopy(host).ptr;
#endif
  weigh<<<1, n>>>(weights, out);
  cudaMemcpy(host.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d %d\n", host[1], host[n - 1]);
  cudaFree(out);
  return 0;
}
