// Steps 1 and 2: add the residual and normalize, in one kernel.
#include "course/cuda_check.hpp"
#include "layer_norm.hpp"
#include "row.cuh"

// A block for each row.
__global__ void __launch_bounds__(1024)
    forward_kernel(const bf16* x, const bf16* residual, const bf16* gamma, const bf16* beta,
                   bf16* h, bf16* y, float* mean, float* rstd, int cols, float epsilon) {
  // TODO 1: Write h for this block's row. Then find its mean and its rstd, and write y. A loop for
  //         each of those, over single elements, will do.
  // TODO 2: Give each thread one pack of eight elements, and keep it in registers throughout.
}

void layer_norm_forward(const bf16* x, const bf16* residual, const bf16* gamma, const bf16* beta,
                        bf16* h, bf16* y, float* mean, float* rstd, int rows, int cols,
                        float epsilon, cudaStream_t stream) {
  if (rows == 0) return;
  forward_kernel<<<rows, threads_for(cols), 0, stream>>>(x, residual, gamma, beta, h, y, mean, rstd,
                                                         cols, epsilon);
  CUDA_CHECK(cudaGetLastError());
}
