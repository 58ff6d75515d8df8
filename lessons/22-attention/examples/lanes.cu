// Which lane holds which sum of a product, and how four lanes combine a row.
#include <cstdio>

#include "../fragments.cuh"
#include "course/cuda_check.hpp"

constexpr int stride = 24;

__global__ void show_lanes() {
  // The product is `numbers` again, in which 100 * row + col tells the place of each element.
  alignas(16) __shared__ half numbers[16][stride], identity[16][stride];
  for (int i = lane(); i < 256; i += 32) {
    const int row = i / 16, col = i % 16;
    numbers[row][col] = half(100.0f * row + col);
    identity[row][col] = half(row == col ? 1.0f : 0.0f);
  }
  __syncthreads();

  Sums sums = {};
  multiply_add(sums, load_left(&numbers[0][0], stride), load_right(&identity[0][0], stride));

  for (int r = 0; r < 2; ++r) {
    float smallest = sums.at[r][0];
    for (int c = 1; c < 4; ++c) smallest = fminf(smallest, sums.at[r][c]);
    smallest = fminf(smallest, __shfl_xor_sync(0xffffffff, smallest, 1));
    smallest = fminf(smallest, __shfl_xor_sync(0xffffffff, smallest, 2));

    if (lane() == 5) {
      printf("lane 5, row %d: %g %g %g %g; the row's smallest is %g\n", row_of(r), sums.at[r][0],
             sums.at[r][1], sums.at[r][2], sums.at[r][3], smallest);
    }
  }
}

int main() {
  show_lanes<<<1, 32>>>();
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}
