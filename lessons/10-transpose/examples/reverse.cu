// One block reverses 64 floats through shared memory.
// With any argument, the program runs a kernel that lacks the barrier.
#include <cstdio>

#include "course/cuda_check.hpp"

constexpr int n = 64;

__global__ void reverse(const float* in, float* out) {
  __shared__ float staged[n];
  const int t = threadIdx.x;
  staged[t] = in[t];
  __syncthreads();
  out[t] = staged[n - 1 - t];
}

// Wrong on purpose: it has a race.
__global__ void reverse_without_barrier(const float* in, float* out) {
  __shared__ float staged[n];
  const int t = threadIdx.x;
  staged[t] = in[t];
  out[t] = staged[n - 1 - t];
}

int main(int argc, char**) {
  float values[n];
  for (int i = 0; i < n; ++i) values[i] = i;
  float* in = nullptr;
  float* out = nullptr;
  CUDA_CHECK(cudaMalloc(&in, sizeof(values)));
  CUDA_CHECK(cudaMalloc(&out, sizeof(values)));
  CUDA_CHECK(cudaMemcpy(in, values, sizeof(values), cudaMemcpyHostToDevice));
  if (argc == 1) {
    reverse<<<1, n>>>(in, out);
  } else {
    reverse_without_barrier<<<1, n>>>(in, out);
  }
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(values, out, sizeof(values), cudaMemcpyDeviceToHost));
  std::printf("%g %g %g and so on, down to %g\n", values[0], values[1], values[2], values[n - 1]);
  CUDA_CHECK(cudaFree(in));
  CUDA_CHECK(cudaFree(out));
}
