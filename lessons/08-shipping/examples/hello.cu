// A program to build with the Makefile or the CMakeLists.txt of this folder.
#include <cstdio>

__global__ void hello() { printf("Hello from the GPU\n"); }

int main() {
  hello<<<1, 1>>>();
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
