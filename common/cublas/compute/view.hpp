/// \file
/// Matrices and vectors that have been checked, as the arithmetic sees them.
#pragma once

#include <library_types.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace course::cublas {

using Index = std::int64_t;
/// It holds a scalar of any of cuBLAS's types exactly.
using Number = std::complex<double>;

constexpr bool is_complex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }

constexpr Index element_bytes(cudaDataType type) {
  switch (type) {
    case CUDA_R_8I:
    case CUDA_R_8U:
      return 1;
    case CUDA_R_16F:
    case CUDA_R_16BF:
      return 2;
    case CUDA_R_64F:
    case CUDA_C_32F:
    case CUDA_R_64I:
    case CUDA_R_64U:
      return 8;
    case CUDA_C_64F:
      return 16;
    default:
      return 4;
  }
}

/// A vector is a matrix with one column.
struct View {
  cudaDataType type = CUDA_R_32F;
  std::byte* data = nullptr;  ///< Null for an operand that is not used
  Index rows = 1, columns = 1;
  Index row_step = 1, column_step = 0;  ///< In elements. They may be negative.
  bool conjugate = false;

  [[nodiscard]] std::byte* at(Index row, Index column) const {
    return data + (row * row_step + column * column_step) * element_bytes(type);
  }
  [[nodiscard]] View transposed() const {
    return {type, data, columns, rows, column_step, row_step, conjugate};
  }
};

/// Matrices of one shape, which lie a fixed distance apart or are listed one by one.
struct Batch {
  View first;
  Index stride_bytes = 0;
  std::vector<std::byte*> listed;

  [[nodiscard]] View operator[](Index member) const {
    View view = first;
    view.data = listed.empty() ? first.data + member * stride_bytes : listed[member];
    return view;
  }
};

}  // namespace course::cublas
