// Steps 3 and 4: the gradients of h, gamma and beta, from one pass over dy and h.
#include "course/cuda_check.hpp"
#include "layer_norm.hpp"
#include "row.cuh"

__global__ void __launch_bounds__(1024)
    backward_kernel(const bf16* dy, const bf16* h, const bf16* gamma, const float* mean,
                    const float* rstd, bf16* dh, float* dgamma, float* dbeta, int rows, int cols) {
  // TODO 3: Let each thread load a pack of dy and of h, and write its pack of dh.
  // TODO 4: Let a block take many rows. Add up each thread's part of dgamma and dbeta on the way.
}

void layer_norm_backward(const bf16* dy, const bf16* h, const bf16* gamma, const float* mean,
                         const float* rstd, bf16* dh, float* dgamma, float* dbeta, int rows,
                         int cols, cudaStream_t stream) {
  // TODO 4: Clear dgamma and dbeta.

  if (rows == 0) return;
  // TODO 4: Launch fewer blocks.
  const int blocks = rows;

  backward_kernel<<<blocks, threads_for(cols), 0, stream>>>(dy, h, gamma, mean, rstd, dh, dgamma,
                                                            dbeta, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}
