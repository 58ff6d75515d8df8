// Asks the runtime about the GPU, and asks a kernel what it was compiled for.
#include <cstdio>

__global__ void say_architecture() {
#ifdef __CUDA_ARCH__
  printf("This kernel was compiled for %d\n", __CUDA_ARCH__);
#endif
}

cudaError_t print_gpu() {
  cudaDeviceProp properties{};
  cudaError_t status = cudaGetDeviceProperties(&properties, 0);
  if (status != cudaSuccess) return status;
  std::printf("This GPU is %d.%d\n", properties.major, properties.minor);
  return cudaSuccess;
}

int main() {
  cudaError_t status = print_gpu();
  if (status == cudaSuccess) {
    say_architecture<<<1, 1>>>();
    status = cudaGetLastError();
  }
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::printf("Error: %s\n", cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
