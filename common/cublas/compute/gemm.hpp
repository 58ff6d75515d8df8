/// \file
/// D = epilogue(alpha A B + beta C), for each member of a batch.
#pragma once

#include "cublas/compute/cores.hpp"

namespace course::cublas {

/// What cuBLASLt can do to a product before it stores it.
struct Epilogue {
  enum class Activation { none, relu, gelu };
  /// What the bias vector is: an input, or the sums along the rows of D or A or the columns of B.
  enum class Bias { none, added, sums_of_d, sums_of_a, sums_of_b };
  /// The auxiliary matrix holds GELU's inputs, or one bit for each of ReLU's. The forward pass may
  /// write it. The backward pass reads it, and multiplies by the activation's derivative.
  enum class Aux { none, written, read };

  Activation activation = Activation::none;
  Bias bias = Bias::none;
  Aux aux = Aux::none;

  [[nodiscard]] bool has_mask() const { return aux != Aux::none && activation == Activation::relu; }
  bool operator==(const Epilogue&) const = default;
};

struct GemmViews {
  Index count = 1;
  Number alpha, beta;
  Batch a, b, c, d, bias, aux;  ///< A term whose matrices have no data is left out
  Epilogue epilogue;
  bool in_tf32 = false;
};

void compute_gemm(const GemmViews& gemm, const Cores& cores);

}  // namespace course::cublas
