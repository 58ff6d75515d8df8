// Finds the largest of 100 ints in two ways, and shows what one shuffle does.
#include <climits>
#include <cstdio>

#include "course/cuda_check.hpp"

constexpr int threads_per_block = 64;
constexpr unsigned all_lanes = 0xffffffff;

__global__ void by_one_thread(const int* in, int n, int* largest) {
  __shared__ int values[threads_per_block];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[threadIdx.x] = i < n ? in[i] : INT_MIN;
  __syncthreads();
  if (threadIdx.x == 0) {
    int best = INT_MIN;
    for (int t = 0; t < threads_per_block; ++t) best = max(best, values[t]);
    atomicMax(largest, best);
  }
}

__global__ void one_shuffle() {
  const int lane = threadIdx.x % 32;
  const int mine = 10 * lane;
  const int theirs = __shfl_down_sync(all_lanes, mine, 2);
  if (lane < 2 || lane > 28) printf("lane %2d gives %3d and gets %3d\n", lane, mine, theirs);
}

// Lane 0 gets the largest value of its warp. All 32 lanes must call this.
__device__ int warp_largest(int value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value = max(value, __shfl_down_sync(all_lanes, value, distance));
  }
  return value;
}

__global__ void by_shuffles(const int* in, int n, int* largest) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int best = warp_largest(i < n ? in[i] : INT_MIN);
  if (threadIdx.x % 32 == 0) atomicMax(largest, best);
}

int main() {
  constexpr int n = 100;
  constexpr int blocks = (n + threads_per_block - 1) / threads_per_block;
  int values[n];
  for (int i = 0; i < n; ++i) values[i] = i * 37 % n;  // 0 to 99, in a mixed order
  int largest[2] = {INT_MIN, INT_MIN};

  int* in = nullptr;
  int* results = nullptr;
  CUDA_CHECK(cudaMalloc(&in, sizeof(values)));
  CUDA_CHECK(cudaMalloc(&results, sizeof(largest)));
  CUDA_CHECK(cudaMemcpy(in, values, sizeof(values), cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(results, largest, sizeof(largest), cudaMemcpyHostToDevice));
  one_shuffle<<<1, 32>>>();
  by_one_thread<<<blocks, threads_per_block>>>(in, n, results);
  by_shuffles<<<blocks, threads_per_block>>>(in, n, results + 1);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(largest, results, sizeof(largest), cudaMemcpyDeviceToHost));
  std::printf("largest: %d by one thread, %d by shuffles\n", largest[0], largest[1]);
  CUDA_CHECK(cudaFree(in));
  CUDA_CHECK(cudaFree(results));
}
