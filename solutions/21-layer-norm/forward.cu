// Steps 1 and 2: add the residual and normalize, in one kernel.
#include "course/cuda_check.hpp"
#include "layer_norm.hpp"
#include "row.cuh"

// A block for each row.
__global__ void __launch_bounds__(1024)
    forward_kernel(const bf16* x, const bf16* residual, const bf16* gamma, const bf16* beta,
                   bf16* h, bf16* y, float* mean, float* rstd, int cols, float epsilon) {
  const int row = blockIdx.x;
  const size_t start = static_cast<size_t>(row) * cols;

  const int col = 8 * threadIdx.x;
  const bool inside = col < cols;  // A thread that is outside stays for the barriers.
  float values[8] = {};
  float sum = 0.0f;
  if (inside) {
    const Pack left = load(x + start + col);
    const Pack right = load(residual + start + col);
    Pack rounded;
    for (int i = 0; i < 8; ++i) {
      rounded.at[i] = bf16(float(left.at[i]) + float(right.at[i]));
      values[i] = float(rounded.at[i]);
      sum += values[i];
    }
    store(h + start + col, rounded);
  }
  const float row_mean = block_sum(sum) / cols;

  float squares = 0.0f;
  for (float& value : values) {
    value -= row_mean;
    squares += value * value;
  }
  const float row_rstd = rsqrtf(block_sum(inside ? squares : 0.0f) / cols + epsilon);

  if (inside) {
    const Pack scale = load(gamma + col);
    const Pack shift = load(beta + col);
    Pack result;
    for (int i = 0; i < 8; ++i) {
      result.at[i] = bf16(values[i] * row_rstd * float(scale.at[i]) + float(shift.at[i]));
    }
    store(y + start + col, result);
  }
  if (threadIdx.x == 0) {
    mean[row] = row_mean;
    rstd[row] = row_rstd;
  }
}

void layer_norm_forward(const bf16* x, const bf16* residual, const bf16* gamma, const bf16* beta,
                        bf16* h, bf16* y, float* mean, float* rstd, int rows, int cols,
                        float epsilon, cudaStream_t stream) {
  if (rows == 0) return;
  forward_kernel<<<rows, threads_for(cols), 0, stream>>>(x, residual, gamma, beta, h, y, mean, rstd,
                                                         cols, epsilon);
  CUDA_CHECK(cudaGetLastError());
}
