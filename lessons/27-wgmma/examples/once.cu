// One warpgroup multiplies 64 x 16 threes by 16 x 8 twos. With an argument, it skips a fence.
#include <cstdio>

#include "../slice.cuh"
#include "course/cuda_check.hpp"

// A descriptor with all but one of its fields: these matrices need no second panel.
__device__ std::uint64_t describe(const Panel& panel) {
  const std::uint64_t address = shared_address(&panel) / 16 % 16384;
  return address | std::uint64_t{64} << 32 | std::uint64_t{1} << 62;
}

__global__ void multiply_once(float4* result, bool fences) {
  __shared__ Panel a, b;
  for (int i = threadIdx.x; i < 64 * 64; i += 128) {
    reinterpret_cast<half*>(&a)[i] = 3;
    reinterpret_cast<half*>(&b)[i] = 2;
  }
  if (fences) asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();

  float sums[4] = {};
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 1;"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "l"(describe(a)), "l"(describe(b))
      : "memory");
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  // The threads could do something else here.
  asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(0) : "memory");
  for (float& sum : sums) asm volatile("" : "+f"(sum) : : "memory");

  if (threadIdx.x == 0) *result = {sums[0], sums[1], sums[2], sums[3]};
}

int main(int argc, char**) {
  float4* result = nullptr;
  CUDA_CHECK(cudaMalloc(&result, sizeof(float4)));
  multiply_once<<<1, 128>>>(result, argc == 1);
  CUDA_CHECK(cudaGetLastError());
  float4 sums;
  CUDA_CHECK(cudaMemcpy(&sums, result, sizeof sums, cudaMemcpyDeviceToHost));
  printf("%g %g %g %g\n", sums.x, sums.y, sums.z, sums.w);
  CUDA_CHECK(cudaFree(result));
}
