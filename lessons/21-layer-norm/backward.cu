// Steps 3 and 4: the gradients of h, gamma and beta, from one pass over dy and h.
#include "course/cuda_check.hpp"
#include "layer_norm.hpp"
#include "row.cuh"

// TODO 3: Let each thread load a pack of dy, h and gamma, and write its pack of dh.
// TODO 4: Let a block take many rows, and store their partial sums for dgamma and dbeta.
__global__ void __launch_bounds__(1024)
    backward_kernel(const bf16* dy, const bf16* h, const bf16* gamma, const float* mean,
                    const float* rstd, bf16* dh, int rows, int cols) {}

// TODO 4: Write a kernel that adds up the partial sums.

void layer_norm_backward(const bf16* dy, const bf16* h, const bf16* gamma, const float* mean,
                         const float* rstd, bf16* dh, float* dgamma, float* dbeta, int rows,
                         int cols, cudaStream_t stream) {
  const int threads = threads_for(cols);
  // TODO 4: Launch fewer blocks, give them memory for their partial sums, and add those up.
  if (rows == 0) return;
  backward_kernel<<<rows, threads, 0, stream>>>(dy, h, gamma, mean, rstd, dh, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}
