/// \file
/// cuBLAS has each function in up to five types, and each of those with 32-bit and 64-bit sizes.
#pragma once

#include "cublas/abi.hpp"

namespace course::cublas {

constexpr cudaDataType type_of(const __half*) { return CUDA_R_16F; }
constexpr cudaDataType type_of(const float*) { return CUDA_R_32F; }
constexpr cudaDataType type_of(const double*) { return CUDA_R_64F; }
constexpr cudaDataType type_of(const cuComplex*) { return CUDA_C_32F; }
constexpr cudaDataType type_of(const cuDoubleComplex*) { return CUDA_C_64F; }
constexpr cudaDataType type_of(const int*) { return CUDA_R_32I; }
constexpr cudaDataType type_of(const std::int64_t*) { return CUDA_R_64I; }

/// A pointer argument with the type of its elements, so that one function serves for all types.
struct Typed {
  Typed(const void* data, cudaDataType element) : pointer(data), type(element) {}
  template <class Element>
  Typed(const Element* data) : Typed(data, type_of(data)) {}
  /// An array of pointers, for a batch.
  template <class Element>
  Typed(Element* const* list) : Typed(list, type_of(static_cast<Element*>(nullptr))) {}

  const void* pointer;
  cudaDataType type;
};

}  // namespace course::cublas

/// Calls `DEFINE(name, Int, ...)` for a function and for its twin with 64-bit sizes.
#define IN_BOTH_WIDTHS(DEFINE, name, ...)      \
  DEFINE(name, int __VA_OPT__(, ) __VA_ARGS__) \
  DEFINE(name##_64, std::int64_t __VA_OPT__(, ) __VA_ARGS__)

/// The same for the four usual types: cublasSaxpy_v2 and the others, given `axpy_v2`.
#define IN_FOUR_TYPES(DEFINE, name)                \
  IN_BOTH_WIDTHS(DEFINE, cublasS##name, float)     \
  IN_BOTH_WIDTHS(DEFINE, cublasD##name, double)    \
  IN_BOTH_WIDTHS(DEFINE, cublasC##name, cuComplex) \
  IN_BOTH_WIDTHS(DEFINE, cublasZ##name, cuDoubleComplex)
