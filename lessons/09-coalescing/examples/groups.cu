// Each thread writes its own number into the elements that it is given: first a group of four, as
// one float4, and then one of the floats that are left over.
#include <cstdint>
#include <cstdio>

#include "course/cuda_check.hpp"

__global__ void sign(float* out, int n) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const float me = thread;
  const int groups = n / 4;
  if (thread < groups) {
    reinterpret_cast<float4*>(out)[thread] = make_float4(me, me, me, me);
  }
  if (thread < n % 4) out[4 * groups + thread] = me;
}

int bytes_past_boundary(const float* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) % 16;
}

int main() {
  constexpr int n = 14;
  float out[n] = {};
  float* buffer = nullptr;
  CUDA_CHECK(cudaMalloc(&buffer, sizeof(out)));
  sign<<<1, 32>>>(buffer, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(out, buffer, sizeof(out), cudaMemcpyDeviceToHost));

  std::printf("written by thread:");
  for (const float thread : out) std::printf(" %g", thread);
  std::printf("\n");
  for (int i = 0; i <= 4; ++i) {
    std::printf("buffer + %d is %d bytes past a boundary\n", i, bytes_past_boundary(buffer + i));
  }
  CUDA_CHECK(cudaFree(buffer));
}
