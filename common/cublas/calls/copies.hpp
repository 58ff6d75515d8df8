/// \file
/// cublasSetMatrix and its relatives, which are strided copies between the host and the device.
#pragma once

#include "cublas/abi.hpp"
#include "cublas/compute/view.hpp"

#include <optional>

namespace course::cublas {

/// A vector is a matrix of one row, whose leading dimension is its increment.
struct MatrixCopy {
  Index rows = 0, columns = 0, element_size = 0;
  const void* from = nullptr;
  Index from_ld = 0;
  void* to = nullptr;
  Index to_ld = 0;
  bool to_device = false;
  std::optional<cudaStream_t> stream;  ///< Only the Async functions have one
};

void copy_matrix(const MatrixCopy& copy);
void copy_vector(const MatrixCopy& copy);

}  // namespace course::cublas
