// What the checks call: a residual addition fused with layer norm, and its backward pass.
//
// A matrix is rows x cols and row-major. rows is from 0 to 2^24, cols is a multiple of 8 from 8 to
// 8192, and a matrix has at most 2^32 elements. All arrays are separate, lie in device memory and
// start on a 16-byte boundary. Each function queues its work in `stream` and does not wait.
#pragma once

#include <cuda_bf16.h>
#include <cuda_runtime_api.h>

using bf16 = __nv_bfloat16;

// h = x + residual, rounded to bf16. Of each row of that h:
//   mean = its average
//   rstd = 1 / sqrt(the average of (h - mean)^2, plus epsilon)
//   y    = (h - mean) * rstd * gamma + beta
// x, residual, h and y are matrices. gamma and beta have cols elements, and mean and rstd have
// rows.
void layer_norm_forward(const bf16* x, const bf16* residual, const bf16* gamma, const bf16* beta,
                        bf16* h, bf16* y, float* mean, float* rstd, int rows, int cols,
                        float epsilon, cudaStream_t stream);

// From dy, the gradient of y, and what the forward pass left, it sets the gradients of h, gamma and
// beta. dy and dh are matrices. dgamma and dbeta have cols elements, and are set even if rows is 0.
void layer_norm_backward(const bf16* dy, const bf16* h, const bf16* gamma, const float* mean,
                         const float* rstd, bf16* dh, float* dgamma, float* dbeta, int rows,
                         int cols, cudaStream_t stream);
