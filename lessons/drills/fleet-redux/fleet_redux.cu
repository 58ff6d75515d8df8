// Drill fleet-redux: a new instruction on an old fleet.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr unsigned all_lanes = 0xffffffff;

// Lane 0 gets the sum over its warp. All 32 lanes must call this.
__device__ int warp_sum(int value) { return __reduce_add_sync(all_lanes, value); }

__global__ void group_sums_kernel(const int* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int sum = warp_sum(i < n ? in[i] : 0);
  if (i < n && i % 32 == 0) out[i / 32] = sum;
}

void group_sums(const int* in, int* out, int n) {
  if (n == 0) return;
  const int blocks = (n + threads_per_block - 1) / threads_per_block;
  group_sums_kernel<<<blocks, threads_per_block>>>(in, out, n);
  CUDA_CHECK(cudaGetLastError());
}
