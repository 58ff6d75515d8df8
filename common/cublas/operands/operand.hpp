/// \file
/// A pointer that a program gives to cuBLAS, and all that the call says about the memory behind it.
#pragma once

#include "cublas/abi.hpp"
#include "cublas/compute/view.hpp"

#include <optional>

namespace course::cublas {

struct Operand {
  enum class Shape { scalar, vector, matrix, pointer_array, workspace };

  const char* name = "";  ///< As in cuBLAS's manual: "A"
  Shape shape = Shape::scalar;
  cudaDataType type = CUDA_R_32F;
  const void* pointer = nullptr;

  /// In memory it is `runs` runs of `run_length` adjacent elements, which start `ld` elements
  /// apart. A run is a column of a matrix, or one element of a vector.
  Index run_length = 1, runs = 1, ld = 1;
  const char* ld_name = "";  ///< "lda", "incx"
  bool by_rows = false;      ///< A run is a row
  bool reversed = false;     ///< The vector's increment is negative
  cublasOperation_t operation = CUBLAS_OP_N;

  Index count = 1, stride = 0;  ///< Of a batch
  bool is_listed = false;       ///< `pointer` is to an array with one pointer for each member

  /// Each of its elements is used only for the same element of the output. So the two may be the
  /// same memory, if they have this flag and one layout.
  bool is_elementwise = false;
  const char* row_major_cure = "";  ///< What this function needs if the matrix is a C array

  [[nodiscard]] Index stored_rows() const { return by_rows ? runs : run_length; }
  [[nodiscard]] Index stored_columns() const { return by_rows ? run_length : runs; }
  /// The size of the matrix once its operation has been applied.
  [[nodiscard]] Index rows() const {
    return operation == CUBLAS_OP_N ? stored_rows() : stored_columns();
  }
  [[nodiscard]] Index columns() const {
    return operation == CUBLAS_OP_N ? stored_columns() : stored_rows();
  }
  /// From the first byte of one member to its last. The largest Index if that overflows.
  [[nodiscard]] Index member_bytes() const;
  [[nodiscard]] bool has_layout_of(const Operand& other) const;
  /// The first member, if its first byte is at `data`.
  [[nodiscard]] View view(std::byte* data) const;
};

/// `rows` and `columns` are those of the matrix once `operation` has been applied.
Operand matrix(const char* name, cudaDataType type, const void* pointer,
               cublasOperation_t operation, Index rows, Index columns, const char* ld_name,
               Index ld);
Operand vector(const char* name, cudaDataType type, const void* pointer, Index size,
               const char* increment_name, Index increment);
Operand workspace(const void* pointer, std::size_t bytes);
Operand elementwise(Operand operand);

/// A scalar such as alpha. One in host memory has been read by the time that its call returns.
struct Factor {
  Operand place;
  std::optional<Number> value;

  [[nodiscard]] bool is_known_zero() const { return value == Number{}; }
};

/// Products of sizes that the program has given. They stop at the largest Index.
Index saturated_product(Index a, Index b);
Index saturated_sum(Index a, Index b);

}  // namespace course::cublas
