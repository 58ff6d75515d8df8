// The forward pass after step 1: three loops over single elements.
#include "course/cuda_check.hpp"
#include "layer_norm.hpp"
#include "row.cuh"

// A block for each row.
__global__ void __launch_bounds__(1024)
    forward_kernel(const bf16* x, const bf16* residual, const bf16* gamma, const bf16* beta,
                   bf16* h, bf16* y, float* mean, float* rstd, int cols, float epsilon) {
  const int row = blockIdx.x;
  const size_t start = static_cast<size_t>(row) * cols;
  float sum = 0.0f;
  for (int col = threadIdx.x; col < cols; col += blockDim.x) {
    const bf16 value = bf16(float(x[start + col]) + float(residual[start + col]));
    h[start + col] = value;
    sum += float(value);
  }
  const float row_mean = block_sum(sum) / cols;

  float squares = 0.0f;
  for (int col = threadIdx.x; col < cols; col += blockDim.x) {
    const float deviation = float(h[start + col]) - row_mean;
    squares += deviation * deviation;
  }
  const float row_rstd = rsqrtf(block_sum(squares) / cols + epsilon);

  for (int col = threadIdx.x; col < cols; col += blockDim.x) {
    const float n = (float(h[start + col]) - row_mean) * row_rstd;
    y[start + col] = bf16(n * float(gamma[col]) + float(beta[col]));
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
