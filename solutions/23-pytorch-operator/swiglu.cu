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

template <typename T>
__global__ void forward_kernel(const T* gate, const T* up, T* out, int64_t rows, int64_t cols,
                               int64_t gate_stride, int64_t up_stride) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= rows * cols) return;
  const int64_t row = i / cols;
  const int64_t col = i % cols;
  const Wide<T> g = gate[row * gate_stride + col];
  const Wide<T> u = up[row * up_stride + col];
  out[i] = g * sigmoid(g) * u;
}

template <typename T>
__global__ void backward_kernel(const T* grad, const T* gate, const T* up, T* grad_gate, T* grad_up,
                                int64_t rows, int64_t cols, int64_t gate_stride,
                                int64_t up_stride) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= rows * cols) return;
  const int64_t row = i / cols;
  const int64_t col = i % cols;
  const Wide<T> d = grad[i];
  const Wide<T> g = gate[row * gate_stride + col];
  const Wide<T> u = up[row * up_stride + col];
  const Wide<T> s = sigmoid(g);
  grad_gate[i] = d * u * s * (1 + g * (1 - s));
  grad_up[i] = d * g * s;
}

// Calls `launch` with a value of the C++ type that `dtype` stands for.
template <typename Launch>
cudaError_t dispatch(DType dtype, Launch launch) {
  if (dtype == float32) {
    launch(float{});
  } else if (dtype == float64) {
    launch(double{});
  } else if (dtype == bfloat16) {
    launch(__nv_bfloat16{});
  } else {
    return cudaErrorInvalidValue;
  }
  return cudaGetLastError();
}

cudaError_t swiglu_forward(const void* gate, const void* up, void* out, int64_t rows, int64_t cols,
                           int64_t gate_stride, int64_t up_stride, DType dtype,
                           cudaStream_t stream) {
  if (rows * cols == 0) return cudaSuccess;
  return dispatch(dtype, [&]<typename T>(T) {
    forward_kernel<<<blocks_for(rows * cols), threads_per_block, 0, stream>>>(
        static_cast<const T*>(gate), static_cast<const T*>(up), static_cast<T*>(out), rows, cols,
        gate_stride, up_stride);
  });
}

cudaError_t swiglu_backward(const void* grad, const void* gate, const void* up, void* grad_gate,
                            void* grad_up, int64_t rows, int64_t cols, int64_t gate_stride,
                            int64_t up_stride, DType dtype, cudaStream_t stream) {
  if (rows * cols == 0) return cudaSuccess;
  return dispatch(dtype, [&]<typename T>(T) {
    backward_kernel<<<blocks_for(rows * cols), threads_per_block, 0, stream>>>(
        static_cast<const T*>(grad), static_cast<const T*>(gate), static_cast<const T*>(up),
        static_cast<T*>(grad_gate), static_cast<T*>(grad_up), rows, cols, gate_stride, up_stride);
  });
}
