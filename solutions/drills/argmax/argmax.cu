// Drill argmax: where the largest is.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int warps_per_block = threads_per_block / 32;
constexpr int most_blocks = 1024;

struct Candidate {
  float value;
  int index;
};

__device__ Candidate winners[most_blocks];

// The index breaks a tie, so the order in which candidates meet does not matter.
__device__ Candidate better(Candidate a, Candidate b) {
  return a.value > b.value || (a.value == b.value && a.index < b.index) ? a : b;
}

// Thread 0 gets the best of its block. Every thread must call this.
__device__ Candidate best_of_block(Candidate best) {
  __shared__ Candidate of_warps[warps_per_block];
  for (int distance = 16; distance > 0; distance /= 2) {
    best = better(best, {__shfl_down_sync(0xffffffff, best.value, distance),
                         __shfl_down_sync(0xffffffff, best.index, distance)});
  }
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = best;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (const Candidate& other : of_warps) best = better(best, other);
  }
  return best;
}

__global__ void search_kernel(const float* in, int n) {
  Candidate best{-INFINITY, n};  // It loses even to an element that is minus infinity.
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    best = better(best, {in[i], i});
  }
  best = best_of_block(best);
  if (threadIdx.x == 0) winners[blockIdx.x] = best;
}

__global__ void final_kernel(int blocks, int* index) {
  Candidate best = winners[0];
  for (int i = threadIdx.x; i < blocks; i += blockDim.x) best = better(best, winners[i]);
  best = best_of_block(best);
  if (threadIdx.x == 0) *index = best.index;
}

void argmax(const float* in, int n, int* index) {
  const int blocks = min(n / (8 * threads_per_block) + 1, most_blocks);
  search_kernel<<<blocks, threads_per_block>>>(in, n);
  final_kernel<<<1, threads_per_block>>>(blocks, index);
  CUDA_CHECK(cudaGetLastError());
}
