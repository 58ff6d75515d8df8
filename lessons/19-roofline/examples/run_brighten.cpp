// Calls `brighten` once. Build it with down.cu or with across.cu.
#include "floats.hpp"

void brighten(const float* in, float* out, int height, int width);

int main() {
  const int height = 3072;
  const int width = 1024;
  const Floats in(height * width), out(height * width);
  brighten(in.data, out.data, height, width);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}
