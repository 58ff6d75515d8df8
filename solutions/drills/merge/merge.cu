// Drill merge: merge two sorted arrays.
#include <climits>

#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int tile_size = 2048;

// How many of the first `count` outputs come from `a`, which wins ties.
__device__ int taken_from_a(const int* a, int a_size, const int* b, int b_size, int count) {
  int low = max(0, count - b_size);
  int high = min(count, a_size);
  while (low < high) {
    const int middle = (low + high) / 2;
    if (a[middle] <= b[count - middle - 1]) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Element `i` of the merge of `a` and `b`.
__device__ int merged_at(const int* a, int a_size, const int* b, int b_size, int i) {
  const int in_a = taken_from_a(a, a_size, b, b_size, i);
  const int in_b = i - in_a;
  return min(in_a < a_size ? a[in_a] : INT_MAX, in_b < b_size ? b[in_b] : INT_MAX);
}

// One block writes one tile of the output, from one stretch of `a` and one of `b`.
__global__ void merge_kernel(const int* a, int a_size, const int* b, int b_size, int* out) {
  const int first = blockIdx.x * tile_size;
  const int size = min(tile_size, a_size + b_size - first);
  __shared__ int a_ends[2];
  if (threadIdx.x < 2) {
    a_ends[threadIdx.x] = taken_from_a(a, a_size, b, b_size, first + threadIdx.x * size);
  }
  __syncthreads();
  const int a_first = a_ends[0];
  const int b_first = first - a_first;
  const int from_a = a_ends[1] - a_first;

  __shared__ int tile[tile_size];
  for (int i = threadIdx.x; i < size; i += threads_per_block) {
    tile[i] = i < from_a ? a[a_first + i] : b[b_first + i - from_a];
  }
  __syncthreads();
  for (int i = threadIdx.x; i < size; i += threads_per_block) {
    out[first + i] = merged_at(tile, from_a, &tile[from_a], size - from_a, i);
  }
}

void merge(const int* a, int a_size, const int* b, int b_size, int* out) {
  const int blocks = (a_size + b_size) / tile_size + 1;
  merge_kernel<<<blocks, threads_per_block>>>(a, a_size, b, b_size, out);
  CUDA_CHECK(cudaGetLastError());
}
