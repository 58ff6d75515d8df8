// What Python calls, through bridge.py. Each function queues its work in `stream`, does not wait,
// and returns the error of its launch, or cudaErrorInvalidValue for a dtype that it does not know.
//
// Every array is a matrix of rows x cols elements of that dtype, in device memory. A row of `gate`
// starts gate_stride elements after the one before it, and likewise for `up`. The other matrices
// are contiguous. rows and cols may be 0, and a matrix has at most 3 thousand million elements.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

enum DType : int64_t { float32 = 0, float64 = 1, bfloat16 = 2 };

// out = gate * s * up, where s = 1 / (1 + exp(-gate))
extern "C" cudaError_t swiglu_forward(const void* gate, const void* up, void* out, int64_t rows,
                                      int64_t cols, int64_t gate_stride, int64_t up_stride,
                                      DType dtype, cudaStream_t stream);

// grad_gate = grad * up * s * (1 + gate * (1 - s))
// grad_up   = grad * gate * s
extern "C" cudaError_t swiglu_backward(const void* grad, const void* gate, const void* up,
                                       void* grad_gate, void* grad_up, int64_t rows, int64_t cols,
                                       int64_t gate_stride, int64_t up_stride, DType dtype,
                                       cudaStream_t stream);
