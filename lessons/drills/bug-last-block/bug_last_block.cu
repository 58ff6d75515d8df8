// Drill bug-last-block: find the bugs in a sum of one launch.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int most_blocks = 1024;

__device__ unsigned block_sums[most_blocks];
__device__ unsigned blocks_done = 0;

// Thread 0 gets the sum over its block. All threads must call this.
__device__ unsigned block_sum(unsigned value) {
  __shared__ unsigned sums[threads_per_block];
  sums[threadIdx.x] = value;
  for (int active = threads_per_block / 2; active > 0; active /= 2) {
    __syncthreads();
    if (threadIdx.x < active) sums[threadIdx.x] += sums[threadIdx.x + active];
  }
  return sums[threadIdx.x];
}

__global__ void checksum_kernel(const unsigned* in, int n, unsigned* total) {
  unsigned sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sum += in[i];
  }
  sum = block_sum(sum);

  // The block that finishes last adds up the sums of all.
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    block_sums[blockIdx.x] = sum;
    is_last = atomicAdd(&blocks_done, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;

  sum = 0;
  for (int block = threadIdx.x; block < gridDim.x; block += blockDim.x) sum += block_sums[block];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *total = sum;
}

void checksum(const unsigned* in, int n, unsigned* total) {
  const int blocks = min(n / (4 * threads_per_block) + 1, most_blocks);
  checksum_kernel<<<blocks, threads_per_block>>>(in, n, total);
  CUDA_CHECK(cudaGetLastError());
}
