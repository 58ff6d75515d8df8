// Step 3's kernel: a block for each row. It is complete: the gaps are in step3_online.cuh.
#include "course/cuda_check.hpp"
#include "softmax.hpp"
#include "step3_online.cuh"

__global__ void __launch_bounds__(1024) long_kernel(const float* in, float* out, int cols) {
  const size_t start = static_cast<size_t>(blockIdx.x) * cols;
  normalize(in + start, out + start, cols, summarize(in + start, cols));
}

void softmax_long(const float* in, float* out, int rows, int cols, cudaStream_t stream) {
  if (rows == 0) return;
  const int warps = min((cols + 511) / 512, 32);  // 16 scores for each thread, or more
  long_kernel<<<rows, 32 * warps, 0, stream>>>(in, out, cols);
  CUDA_CHECK(cudaGetLastError());
}
