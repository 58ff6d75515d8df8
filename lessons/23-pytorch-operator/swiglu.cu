#include <cuda_bf16.h>

#include <type_traits>

#include "swiglu.hpp"

// The type to compute in: double for double, and float for float and bf16.
template <typename T>
using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <typename Number>
__device__ Number sigmoid(Number x) {
  return 1 / (1 + exp(-x));
}

constexpr int threads_per_block = 256;

unsigned blocks_for(int64_t elements) {
  return (elements + threads_per_block - 1) / threads_per_block;
}

// TODO: step 1. Write the forward kernel as a template on T, with 64-bit indices and row strides.

// TODO: step 3. Write the backward kernel in the same way.

cudaError_t swiglu_forward(const void* gate, const void* up, void* out, int64_t rows, int64_t cols,
                           int64_t gate_stride, int64_t up_stride, DType dtype,
                           cudaStream_t stream) {
  // TODO: step 1. Launch the kernel for `dtype` in `stream`, and return the launch's error.
  return cudaErrorNotSupported;
}

cudaError_t swiglu_backward(const void* grad, const void* gate, const void* up, void* grad_gate,
                            void* grad_up, int64_t rows, int64_t cols, int64_t gate_stride,
                            int64_t up_stride, DType dtype, cudaStream_t stream) {
  // TODO: step 3. The same for the backward kernel.
  return cudaErrorNotSupported;
}
