// One small wrapper for each form that an asm statement can take, and a kernel that tries them.
#include <cstdio>

#include "course/cuda_check.hpp"

__device__ __forceinline__ void double_it(int& x) {
  // Shifts x left by one bit, so x is read and then written.
  asm("shl.b32 %0, %0, 1;" : "+r"(x));
}

__device__ __forceinline__ void store(int* address, int value) {
  asm volatile("st.global.s32 [%0], %1;" : : "l"(address), "r"(value) : "memory");
}

__device__ __forceinline__ unsigned block_size() {
  unsigned threads;
  asm("mov.u32 %0, %%ntid.x;" : "=r"(threads));
  return threads;
}

// Subtracts `amount` from the 64-bit number whose halves are `low` and `high`.
__device__ __forceinline__ void subtract(unsigned& low, unsigned& high, unsigned amount) {
  asm("sub.cc.u32 %0, %0, %2;"
      "subc.u32 %1, %1, 0;"
      : "+r"(low), "+r"(high)
      : "r"(amount));
}

__device__ __forceinline__ int cube(int x) {
  int result;
  asm("{ .reg .s32 square;"
      "  mul.lo.s32 square, %1, %1;"
      "  mul.lo.s32 %0, square, %1; }"
      : "=r"(result)
      : "r"(x));
  return result;
}

// The larger of a and b, but never less than 0.
__device__ __forceinline__ int larger_or_zero(int a, int b) {
#if __CUDA_ARCH__ >= 900
  int result;
  asm("max.relu.s32 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
  return result;
#else
  return max(max(a, b), 0);
#endif
}

__global__ void tour(int* answer) {
  int x = 21;
  double_it(x);
  store(answer, x);
  printf("21, doubled and stored: %d\n", *answer);
  printf("threads in this block: %u\n", block_size());
  unsigned low = 0;
  unsigned high = 5;
  subtract(low, high, 1);
  printf("high 5, low 0, minus 1: high %u, low %u\n", high, low);
  printf("3 cubed: %d\n", cube(3));
  printf("the larger of -4 and -7, or zero: %d\n", larger_or_zero(-4, -7));
}

int main() {
  int* answer = nullptr;
  CUDA_CHECK(cudaMalloc(&answer, sizeof(int)));
  tour<<<1, 1>>>(answer);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaFree(answer));
}
