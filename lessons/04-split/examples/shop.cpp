// The host's side of that program, in plain C++.
#include "course/cuda_check.hpp"

#include <cuda_runtime.h>

#include <cstdio>

// Declared here, defined in tax.cu.
void add_charges(float* prices, int n);
extern float charges[2];

int main() {
  const float tax_and_fee[2] = {0.2f, 1.0f};
  void* device_charges = nullptr;
  CUDA_CHECK(cudaGetSymbolAddress(&device_charges, charges));
  CUDA_CHECK(cudaMemcpy(device_charges, tax_and_fee, sizeof tax_and_fee, cudaMemcpyHostToDevice));

  float prices[] = {10.0f, 4.99f, 0.33f};
  int n = 3;
  float* device_prices = nullptr;
  CUDA_CHECK(cudaMalloc(&device_prices, sizeof prices));
  CUDA_CHECK(cudaMemcpy(device_prices, prices, sizeof prices, cudaMemcpyHostToDevice));

  // The same as add_charges<<<1, 32>>>(device_prices, n)
  void* arguments[] = {&device_prices, &n};
  CUDA_CHECK(cudaLaunchKernel(reinterpret_cast<const void*>(add_charges), dim3(1), dim3(32),
                              arguments, 0, nullptr));

  CUDA_CHECK(cudaMemcpy(prices, device_prices, sizeof prices, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(device_prices));
  std::printf("%g %g %g\n", prices[0], prices[1], prices[2]);
}
