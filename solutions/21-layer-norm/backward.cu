// Steps 3 and 4: the gradients of h, gamma and beta, from one pass over dy and h.
#include "course/cuda_check.hpp"
#include "layer_norm.hpp"
#include "row.cuh"

constexpr int rows_per_block = 32;

__global__ void __launch_bounds__(1024)
    backward_kernel(const bf16* dy, const bf16* h, const bf16* gamma, const float* mean,
                    const float* rstd, bf16* dh, float* dgamma, float* dbeta, int rows, int cols) {
  const int col = 8 * threadIdx.x;
  const bool inside = col < cols;
  const Pack scale = inside ? load(gamma + col) : Pack{};
  float my_dgamma[8] = {};
  float my_dbeta[8] = {};

  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    const size_t place = static_cast<size_t>(row) * cols + col;
    const Pack my_dy = inside ? load(dy + place) : Pack{};
    const Pack my_h = inside ? load(h + place) : Pack{};
    const float row_mean = mean[row];
    const float row_rstd = rstd[row];

    float n[8], dn[8];
    float sum_dn = 0.0f;
    float sum_dn_n = 0.0f;
    for (int i = 0; i < 8; ++i) {
      const float gradient = float(my_dy.at[i]);
      n[i] = (float(my_h.at[i]) - row_mean) * row_rstd;
      dn[i] = gradient * float(scale.at[i]);
      sum_dn += dn[i];
      sum_dn_n += dn[i] * n[i];
      my_dgamma[i] += gradient * n[i];
      my_dbeta[i] += gradient;
    }
    const float a = block_sum(sum_dn) / cols;
    const float b = block_sum(sum_dn_n) / cols;

    Pack result;
    for (int i = 0; i < 8; ++i) result.at[i] = bf16(row_rstd * (dn[i] - a - n[i] * b));
    if (inside) store(dh + place, result);
  }

  if (!inside) return;
  for (int i = 0; i < 8; ++i) {
    atomicAdd(&dgamma[col + i], my_dgamma[i]);
    atomicAdd(&dbeta[col + i], my_dbeta[i]);
  }
}

void layer_norm_backward(const bf16* dy, const bf16* h, const bf16* gamma, const float* mean,
                         const float* rstd, bf16* dh, float* dgamma, float* dbeta, int rows,
                         int cols, cudaStream_t stream) {
  CUDA_CHECK(cudaMemsetAsync(dgamma, 0, cols * sizeof(float), stream));
  CUDA_CHECK(cudaMemsetAsync(dbeta, 0, cols * sizeof(float), stream));
  if (rows == 0) return;
  const int blocks = (rows + rows_per_block - 1) / rows_per_block;
  backward_kernel<<<blocks, threads_for(cols), 0, stream>>>(dy, h, gamma, mean, rstd, dh, dgamma,
                                                            dbeta, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}
