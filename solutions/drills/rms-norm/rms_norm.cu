// Drill rms-norm: RMS norm.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 256;
constexpr int warps_per_block = threads_per_block / 32;

// Every thread gets the sum over its block. All threads must call this.
__device__ float block_sum(float value) {
  __shared__ float warp_sums[warps_per_block];
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffff, value, distance);
  }
  if (threadIdx.x % warpSize == 0) warp_sums[threadIdx.x / warpSize] = value;
  __syncthreads();
  float sum = 0.0f;
  for (const float warp_sum : warp_sums) sum += warp_sum;
  return sum;
}

// One block takes one row, which waits in shared memory until its scale is known.
__global__ void rms_norm_kernel(const float* in, const float* weights, float* out, int columns,
                                float epsilon) {
  extern __shared__ float row[];
  const size_t start = static_cast<size_t>(blockIdx.x) * columns;
  float squares = 0.0f;
  for (int c = threadIdx.x; c < columns; c += threads_per_block) {
    row[c] = in[start + c];
    squares += row[c] * row[c];
  }
  const float scale = rsqrtf(block_sum(squares) / columns + epsilon);
  for (int c = threadIdx.x; c < columns; c += threads_per_block) {
    out[start + c] = row[c] * scale * weights[c];
  }
}

void rms_norm(const float* in, const float* weights, float* out, int rows, int columns,
              float epsilon) {
  const size_t row_bytes = columns * sizeof(float);
  rms_norm_kernel<<<rows, threads_per_block, row_bytes>>>(in, weights, out, columns, epsilon);
  CUDA_CHECK(cudaGetLastError());
}
