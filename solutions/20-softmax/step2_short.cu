// Step 2: a short row is read once, and stays in the registers of its warp.
#include <cfloat>

#include "course/cuda_check.hpp"
#include "softmax.hpp"
#include "step1_all_reduce.cuh"

constexpr int rows_per_block = 4;

// For rows of at most 32 * per_lane columns.
template <int per_lane>
__global__ void short_kernel(const float* in, float* out, int rows, int cols) {
  const int lane = threadIdx.x;
  const int row = blockIdx.x * rows_per_block + threadIdx.y;
  if (row >= rows) return;
  in += static_cast<size_t>(row) * cols;
  out += static_cast<size_t>(row) * cols;

  float values[per_lane];
  float largest = -FLT_MAX;
#pragma unroll
  for (int i = 0; i < per_lane; ++i) {
    const int col = lane + 32 * i;
    values[i] = col < cols ? in[col] : -INFINITY;
    largest = fmaxf(largest, values[i]);
  }
  largest = warp_max(largest);

  float sum = 0.0f;
#pragma unroll
  for (int i = 0; i < per_lane; ++i) {
    values[i] = expf(values[i] - largest);
    sum += values[i];
  }
  sum = warp_sum(sum);

  const float scale = sum > 0.0f ? 1.0f / sum : 0.0f;
#pragma unroll
  for (int i = 0; i < per_lane; ++i) {
    const int col = lane + 32 * i;
    if (col < cols) out[col] = values[i] * scale;
  }
}

void softmax_short(const float* in, float* out, int rows, int cols, cudaStream_t stream) {
  if (rows == 0) return;
  auto kernel = short_kernel<64>;
  if (cols <= 1024) kernel = short_kernel<32>;
  if (cols <= 512) kernel = short_kernel<16>;
  if (cols <= 256) kernel = short_kernel<8>;
  if (cols <= 128) kernel = short_kernel<4>;

  const int blocks = (rows + rows_per_block - 1) / rows_per_block;
  kernel<<<blocks, dim3(32, rows_per_block), 0, stream>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}
