// One warp multiplies a 16 x 8 matrix by an 8 x 8 one, and lane 6 says what it holds.
#include <cstdio>

#include "../fragments.cuh"
#include "course/cuda_check.hpp"

__global__ void multiply_once() {
  // An element of a is 10 * row + column, and b is twice the identity matrix.
  const int row = lane() / 4;
  const int col = lane() % 4 * 2;
  const unsigned a_upper = pair_of(10 * row + col, 10 * row + col + 1);
  const unsigned a_lower = pair_of(10 * (row + 8) + col, 10 * (row + 8) + col + 1);
  const unsigned b = pair_of(col == row ? 2 : 0, col + 1 == row ? 2 : 0);
  float sums[4] = {};
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a_upper), "r"(a_lower), "r"(b));
  if (lane() == 6) printf("sums: %g %g %g %g\n", sums[0], sums[1], sums[2], sums[3]);
}

__device__ void print_pair(const char* name, unsigned pair) {
  const float first = __ushort_as_half(pair & 0xffff);
  const float second = __ushort_as_half(pair >> 16);
  if (lane() == 6) printf("%s: %g %g\n", name, first, second);
}

__global__ void load_once() {
  __shared__ __align__(16) half square[8][8];  // An element is 10 * row + column.
  for (int i = lane(); i < 64; i += 32) square[i / 8][i % 8] = i / 8 * 10 + i % 8;
  __syncwarp();

  const unsigned row = shared_address(square[lane() % 8]);  // Lanes 0 to 7 name the eight rows.
  unsigned pair;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(pair)
               : "r"(row)
               : "memory");
  print_pair("as it is", pair);
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];"
               : "=r"(pair)
               : "r"(row)
               : "memory");
  print_pair("transposed", pair);
}

int main() {
  multiply_once<<<1, 32>>>();
  load_once<<<1, 32>>>();
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}
