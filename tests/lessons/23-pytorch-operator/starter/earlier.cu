// Gives your kernels of lessons 20 to 22 a C interface, for bridge.py. You need not edit it.
#include <cstdint>

#include "attention.hpp"
#include "layer_norm.hpp"
#include "softmax.hpp"

// `in` and `out` are contiguous. A shape that softmax.hpp does not allow is an error.
extern "C" cudaError_t softmax_rows(const float* in, float* out, int64_t rows, int64_t cols,
                                    cudaStream_t stream) {
  if (rows == 0 || cols == 0) return cudaSuccess;
  if (rows > 1 << 24 || cols > 1 << 22 || rows * cols > int64_t{1} << 32) {
    return cudaErrorInvalidValue;
  }
  softmax(in, out, rows, cols, stream);
  return cudaGetLastError();
}

extern "C" cudaError_t norm_forward(const bf16* x, const bf16* residual, const bf16* gamma,
                                    const bf16* beta, bf16* h, bf16* y, float* mean, float* rstd,
                                    int64_t rows, int64_t cols, double epsilon,
                                    cudaStream_t stream) {
  layer_norm_forward(x, residual, gamma, beta, h, y, mean, rstd, rows, cols, epsilon, stream);
  return cudaGetLastError();
}

extern "C" cudaError_t norm_backward(const bf16* dy, const bf16* h, const bf16* gamma,
                                     const float* mean, const float* rstd, bf16* dh, float* dgamma,
                                     float* dbeta, int64_t rows, int64_t cols,
                                     cudaStream_t stream) {
  layer_norm_backward(dy, h, gamma, mean, rstd, dh, dgamma, dbeta, rows, cols, stream);
  return cudaGetLastError();
}

extern "C" cudaError_t causal_attention(const half* q, const half* k, const half* v, half* out,
                                        int64_t heads, int64_t tokens, cudaStream_t stream) {
  attention(q, k, v, out, heads, tokens, true, stream);
  return cudaGetLastError();
}
