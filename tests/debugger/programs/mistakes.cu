// One kernel for each way in which a launch goes wrong. The program's argument names one.
#include <cassert>
#include <cstdio>
#include <string_view>

__global__ void overrun(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = n;
}

__global__ void null_pointer(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int* target = i == 70 ? nullptr : data;
  atomicAdd(target, n);
}

__global__ void race(int* data, int n) {
  __shared__ int tile[64];
  int t = threadIdx.x;
  tile[t] = t;
  int other = tile[63 - t];
  if (t < n) data[blockIdx.x * 32 + t / 2] = other;
}

__global__ void assertion(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  assert(i != n);
}

__global__ void deadlock(volatile int* data, int n) {
  int wanted = n + 1;
  while (data[0] != wanted) {
  }
}

__global__ void endless(int* data, int n) {
  for (unsigned turn = 0; n > 0; ++turn) data[blockIdx.x * 32 + threadIdx.x / 2] = n;
}

__global__ void counts(int* data, int n) {
  int ticket = atomicAdd(data, 1);
  int* own = static_cast<int*>(malloc(sizeof(int)));
  *own = ticket;
  if (ticket == 0) printf("first of %d\n", n);
  free(own);
}

int main(int argc, char** argv) {
  const std::string_view name = argc > 1 ? argv[1] : "";
  constexpr int n = 100;
  int* data;
  cudaMalloc(&data, n * sizeof(int));
  cudaMemset(data, 0, n * sizeof(int));
  if (name == "overrun") overrun<<<2, 64>>>(data, n);
  if (name == "null_pointer") null_pointer<<<2, 64>>>(data, n);
  if (name == "race") race<<<2, 64>>>(data, n);
  if (name == "assertion") assertion<<<2, 64>>>(data, n);
  if (name == "deadlock") deadlock<<<2, 64>>>(data, n);
  if (name == "endless") endless<<<2, 64>>>(data, n);
  if (name == "counts") counts<<<2, 64>>>(data, n);
  for (volatile bool spin = name == "host_loop"; spin;) {
  }
  const cudaError_t error = cudaDeviceSynchronize();
  int first = 0;
  cudaMemcpy(&first, data, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("data[0] = %d\n", first);
  cudaFree(data);
  return error != cudaSuccess;
}
