/// \file
/// Queues D = epilogue(alpha A B + beta C). All of cuBLAS's products come to this, gemv and ger
/// too.
#pragma once

#include "cublas/compute/gemm.hpp"
#include "cublas/operands/operand.hpp"

#include <optional>

namespace course::cublas {

struct Product {
  cudaStream_t stream = nullptr;
  Operand a, b, d;
  std::optional<Operand> c;  ///< If it is not D
  Factor alpha, beta;
  const char* beta_cure = nullptr;  ///< For an unwritten C, if the function has no beta
  bool reads_inputs = true;         ///< If not, the term with A and B is left out
  bool in_tf32 = false;
  Epilogue epilogue;
  Operand bias, aux;
  Operand workspace;  ///< It is only checked, if it has a pointer
};

/// Fails the call if A, B or D is used and is a null pointer.
void require_pointers(const Product& product);
void queue_product(const Product& product);

}  // namespace course::cublas
