// Three ways to cover an array whose size does not fill whole blocks.
#include <cstdio>

#include "course/cuda_check.hpp"

__global__ void number(int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i;
}

__global__ void times_table(int* out, int width, int height) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width && row < height) out[row * width + column] = (row + 1) * (column + 1);
}

// Writes to each element the index of the thread that took it.
__global__ void sign(int* out, int n) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  const int threads_in_grid = gridDim.x * blockDim.x;
  for (int i = me; i < n; i += threads_in_grid) out[i] = me;
}

constexpr int most_elements = 18;

void print(const char* title, const int* device_values, int width, int height) {
  int values[most_elements];
  const size_t bytes = width * height * sizeof(int);
  CUDA_CHECK(cudaMemcpy(values, device_values, bytes, cudaMemcpyDeviceToHost));
  printf("%s\n", title);
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) printf("%3d", values[row * width + column]);
    printf("\n");
  }
}

int main() {
  int* out = nullptr;
  CUDA_CHECK(cudaMalloc(&out, most_elements * sizeof(int)));

  const int n = 10;
  const int threads_per_block = 4;
  const int blocks = (n + threads_per_block - 1) / threads_per_block;  // 3
  number<<<blocks, threads_per_block>>>(out, n);
  CUDA_CHECK(cudaGetLastError());
  print("number", out, n, 1);

  const int width = 6;
  const int height = 3;
  const dim3 block(4, 2);
  const dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);  // 2 by 2
  times_table<<<grid, block>>>(out, width, height);
  CUDA_CHECK(cudaGetLastError());
  print("times_table", out, width, height);

  sign<<<2, 2>>>(out, n);
  CUDA_CHECK(cudaGetLastError());
  print("sign", out, n, 1);

  CUDA_CHECK(cudaFree(out));
}
