// Steps 3 and 4: the gradients of h, gamma and beta, from one pass over dy and h.
#include "course/cuda_check.hpp"
#include "layer_norm.hpp"
#include "row.cuh"

// A block writes dh for each of its rows. In `partial`, it fills one row of 2 * cols floats: what
// those rows add to dgamma, and then what they add to dbeta.
__global__ void __launch_bounds__(1024)
    backward_kernel(const bf16* dy, const bf16* h, const bf16* gamma, const float* mean,
                    const float* rstd, bf16* dh, float* partial, int rows, int cols) {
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
  float* mine = partial + static_cast<size_t>(blockIdx.x) * 2 * cols + col;
  store(mine, my_dgamma);
  store(mine + cols, my_dbeta);
}

// A block of 32 x 32 threads adds up 32 columns of `partial`, which has `count` rows.
__global__ void __launch_bounds__(1024)
    add_partials(const float* partial, int count, int cols, float* dgamma, float* dbeta) {
  __shared__ float sums[32][33];
  const int col = blockIdx.x * 32 + threadIdx.x;
  float sum = 0.0f;
  if (col < 2 * cols) {
#pragma unroll 8
    for (int row = threadIdx.y; row < count; row += 32) sum += partial[row * 2 * cols + col];
  }
  sums[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();

  // Read transposed, so that each warp holds the 32 sums of one column.
  const float total = warp_sum(sums[threadIdx.x][threadIdx.y]);
  const int warp_col = blockIdx.x * 32 + threadIdx.y;
  if (threadIdx.x > 0 || warp_col >= 2 * cols) return;
  if (warp_col < cols) {
    dgamma[warp_col] = total;
  } else {
    dbeta[warp_col - cols] = total;
  }
}

void layer_norm_backward(const bf16* dy, const bf16* h, const bf16* gamma, const float* mean,
                         const float* rstd, bf16* dh, float* dgamma, float* dbeta, int rows,
                         int cols, cudaStream_t stream) {
  const int threads = threads_for(cols);
  int device = 0;
  int multiprocessors = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  // With no rows, one block still runs, and its partial sums are zeros.
  const int blocks = max(1, min(rows / 16, multiprocessors * (1024 / threads)));

  float* partial = nullptr;
  CUDA_CHECK(cudaMallocAsync(&partial, sizeof(float) * blocks * 2 * cols, stream));
  backward_kernel<<<blocks, threads, 0, stream>>>(dy, h, gamma, mean, rstd, dh, partial, rows,
                                                  cols);
  CUDA_CHECK(cudaGetLastError());
  add_partials<<<(2 * cols + 31) / 32, dim3(32, 32), 0, stream>>>(partial, blocks, cols, dgamma,
                                                                  dbeta);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFreeAsync(partial, stream));
}
