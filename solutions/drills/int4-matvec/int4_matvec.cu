// Drill int4-matvec: a matrix of 4-bit weights times a vector.
#include "course/cuda_check.hpp"

constexpr int warps_per_block = 4;
constexpr int rows_per_warp = 8;
constexpr int weights_per_word = 8;
constexpr int words_per_scale = 4;

// The elements of x that one word of weights meets. The alignment allows loads of 16 bytes.
struct alignas(16) Inputs {
  float at[weights_per_word];
};

__device__ float dot(unsigned word, const Inputs& inputs) {
  float sum = 0.0f;
  for (const float input : inputs.at) {
    sum += (static_cast<int>(word & 0xf) - 8) * input;
    word >>= 4;
  }
  return sum;
}

// A warp takes several rows, so that one load of x serves them all. `words` is a row's length.
__global__ void int4_matvec_kernel(const unsigned* packed, const float* scales, const Inputs* x,
                                   float* y, int rows, int words) {
  const int first_row = (blockIdx.x * warps_per_block + threadIdx.y) * rows_per_warp;
  float sums[rows_per_warp] = {};
  for (int word = threadIdx.x; word < words; word += warpSize) {
    const Inputs inputs = x[word];
    int row = first_row;
    for (float& sum : sums) {
      const size_t i = static_cast<size_t>(row) * words + word;
      if (row < rows) sum += scales[i / words_per_scale] * dot(packed[i], inputs);
      ++row;
    }
  }

  int row = first_row;
  for (float sum : sums) {
    for (int distance = 16; distance > 0; distance /= 2) {
      sum += __shfl_down_sync(0xffffffff, sum, distance);
    }
    if (threadIdx.x == 0 && row < rows) y[row] = sum;
    ++row;
  }
}

void int4_matvec(const unsigned char* packed, const float* scales, const float* x, float* y,
                 int rows, int columns) {
  constexpr int rows_per_block = warps_per_block * rows_per_warp;
  const int blocks = (rows + rows_per_block - 1) / rows_per_block;
  int4_matvec_kernel<<<blocks, dim3(32, warps_per_block)>>>(
      reinterpret_cast<const unsigned*>(packed), scales, reinterpret_cast<const Inputs*>(x), y,
      rows, columns / weights_per_word);
  CUDA_CHECK(cudaGetLastError());
}
