// Given: an earlier release of the product, as the customers of ticket.sh have it.
//   customer [--preview | --plugin FILE]
#include <cstdio>
#include <cstring>

__global__ void darken(float* pixel) { *pixel = 0; }

const void* built_in_filter(const char* name) {
  return std::strcmp(name, "darken") == 0 ? reinterpret_cast<const void*>(darken) : nullptr;
}

cudaError_t run(const char* option, const char* file) {
  float* picture = nullptr;
  cudaError_t status = cudaMalloc(&picture, 16 << 20);
  if (status != cudaSuccess) return status;

  const void* kernel = built_in_filter("darken");
  if (std::strcmp(option, "--preview") == 0) kernel = built_in_filter("Darken");
  if (std::strcmp(option, "--plugin") == 0) {
    cudaLibrary_t library = nullptr;
    cudaKernel_t filter = nullptr;
    status = cudaLibraryLoadFromFile(&library, file, nullptr, nullptr, 0, nullptr, nullptr, 0);
    if (status == cudaSuccess) status = cudaLibraryGetKernel(&filter, library, "filter");
    kernel = filter;
  }

  void* arguments[] = {&picture};
  if (status == cudaSuccess) status = cudaLaunchKernel(kernel, 1, 1, arguments, 0, nullptr);
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  const cudaError_t freed = cudaFree(picture);
  return status != cudaSuccess ? status : freed;
}

int main(int argc, char** argv) {
  const cudaError_t status = run(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "");
  std::printf("%s: %s\n", cudaGetErrorName(status), cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
