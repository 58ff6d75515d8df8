/// \file
/// Turns cuBLASLt's descriptors into a product, by the rules that its heuristic and its matmul
/// share.
#pragma once

#include "cublas/calls/product.hpp"
#include "cublas/lt/descriptors.hpp"

namespace course::cublas {

/// A null layout for C stands for D's.
struct Layouts {
  cublasLtMatrixLayout_t a, b, c, d;
};

/// The product has its C, but no scalars and no pointers to its four matrices. Fails the call if
/// the descriptors do not fit together.
Product plan_product(const MatmulDescriptor& matmul, const Layouts& layouts, bool has_workspace);

}  // namespace course::cublas
