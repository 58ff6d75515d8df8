// Drill rewrite-reduction: a dot product, from nothing.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int warps_per_block = threads_per_block / 32;
constexpr int floats_per_block = 64 * threads_per_block;

// Lane 0 gets the sum over its warp. All 32 lanes must call this.
__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffff, value, distance);
  }
  return value;
}

__global__ void dot_kernel(const float* a, const float* b, int n, float* total) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int vectors = n / 4;
  float sum = 0.0f;
  for (int i = thread; i < vectors; i += gridDim.x * blockDim.x) {
    const float4 x = reinterpret_cast<const float4*>(a)[i];
    const float4 y = reinterpret_cast<const float4*>(b)[i];
    sum += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
  }
  const int in_tail = 4 * vectors + thread;
  if (in_tail < n) sum += a[in_tail] * b[in_tail];

  __shared__ float warp_sums[warps_per_block];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(threadIdx.x < warps_per_block ? warp_sums[threadIdx.x] : 0.0f);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

void dot(const float* a, const float* b, int n, float* total) {
  CUDA_CHECK(cudaMemsetAsync(total, 0, sizeof(float)));
  dot_kernel<<<n / floats_per_block + 1, threads_per_block>>>(a, b, n, total);
  CUDA_CHECK(cudaGetLastError());
}
