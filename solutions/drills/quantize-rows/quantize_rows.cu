// Drill quantize-rows: quantize each row to 8 bits.
#include "course/cuda_check.hpp"

constexpr int warps_per_block = 8;

__global__ void quantize_kernel(const float* in, signed char* out, float* scales, int rows,
                                int columns) {
  const int row = blockIdx.x * warps_per_block + threadIdx.y;
  if (row >= rows) return;  // The whole warp leaves, or none of it.
  const size_t start = static_cast<size_t>(row) * columns;

  float largest = 0.0f;
  for (int column = threadIdx.x; column < columns; column += 32) {
    largest = fmaxf(largest, fabsf(in[start + column]));
  }
  // Lanes swap with a partner at each distance, so all of them end up with the maximum.
  for (int distance = 16; distance > 0; distance /= 2) {
    largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, distance));
  }

  if (threadIdx.x == 0) scales[row] = largest / 127.0f;
  const float factor = largest > 0.0f ? 127.0f / largest : 0.0f;
  for (int column = threadIdx.x; column < columns; column += 32) {
    out[start + column] = __float2int_rn(in[start + column] * factor);
  }
}

void quantize_rows(const float* in, signed char* out, float* scales, int rows, int columns) {
  const int blocks = (rows + warps_per_block - 1) / warps_per_block;
  quantize_kernel<<<blocks, dim3(32, warps_per_block)>>>(in, out, scales, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}
