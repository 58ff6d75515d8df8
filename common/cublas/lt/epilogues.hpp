/// \file
/// cuBLASLt's rules for epilogues, and for the bias vector and auxiliary matrix that they use.
#pragma once

#include "cublas/calls/product.hpp"
#include "cublas/lt/descriptors.hpp"

namespace course::cublas {

/// Fills in the product's epilogue, bias and aux, or fails the call.
void plan_epilogue(const MatmulDescriptor& matmul, bool has_workspace, Product& product);
/// Only the matmul asks that exactly the pointers which the epilogue uses are set.
void require_epilogue_pointers(const Product& product);

}  // namespace course::cublas
