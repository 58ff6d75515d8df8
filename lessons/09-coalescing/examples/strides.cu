// One warp loads floats in four ways. Run it with `course run --profile`.
#include "course/cuda_check.hpp"

__global__ void strides(const float* in, float* out) {
  const int lane = threadIdx.x;
  const float next_door = in[lane];
  const float every_other = in[2 * lane];
  const float far_apart = in[16 * lane];
  const float4 four = reinterpret_cast<const float4*>(in)[lane];
  out[lane] = next_door + every_other + far_apart + four.x + four.y + four.z + four.w;
}

int main() {
  constexpr int in_size = 16 * 32;
  float* buffer = nullptr;
  CUDA_CHECK(cudaMalloc(&buffer, (in_size + 32) * sizeof(float)));
  CUDA_CHECK(cudaMemset(buffer, 0, in_size * sizeof(float)));
  strides<<<1, 32>>>(buffer, buffer + in_size);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaFree(buffer));
}
