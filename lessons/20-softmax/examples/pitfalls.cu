// An all-reduce, and what happens to a softmax with large or masked scores.
#include <cmath>
#include <cstdio>

#include "course/cuda_check.hpp"

// Every lane gets the smallest value of its warp. All 32 lanes must call this.
__device__ int warp_smallest(int value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value = min(value, __shfl_xor_sync(0xffffffff, value, distance));
  }
  return value;
}

__global__ void all_reduce() {
  const int mine = 10 + (threadIdx.x + 19) % 32;
  const int smallest = warp_smallest(mine);
  if (threadIdx.x % 13 == 0) printf("lane %2d has %d and gets %d\n", threadIdx.x, mine, smallest);
}

// The softmax of three scores, from which `shift` is subtracted first.
__global__ void three_scores(float a, float b, float c, float shift) {
  const float x = expf(a - shift), y = expf(b - shift), z = expf(c - shift);
  const float sum = x + y + z;
  printf("%5g %5g %5g minus %4g: ", a, b, c, shift);
  if (isnan(x / sum)) {
    printf("NaN\n");
  } else {
    printf("%.2f %.2f %.2f\n", x / sum, y / sum, z / sum);
  }
}

int main() {
  all_reduce<<<1, 32>>>();
  three_scores<<<1, 1>>>(1, 2, 3, 0);
  three_scores<<<1, 1>>>(1001, 1002, 1003, 0);
  three_scores<<<1, 1>>>(1001, 1002, 1003, 1003);
  three_scores<<<1, 1>>>(1, -INFINITY, 3, 3);
  three_scores<<<1, 1>>>(-INFINITY, -INFINITY, -INFINITY, -INFINITY);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}
