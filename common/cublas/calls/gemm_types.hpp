/// \file
/// Which types of matrices go with which compute type, in cuBLAS and cuBLASLt alike.
#pragma once

#include "cublas/operands/operand.hpp"

namespace course::cublas {

/// The type of alpha and beta. Fails the call if cuBLAS has no such product.
cudaDataType scale_type_for(cublasComputeType_t compute, cudaDataType a, cudaDataType b,
                            cudaDataType c);

/// Whether the GPU may round the inputs to TF32. The simulator then always does, but for vectors.
bool uses_tf32(cublasComputeType_t compute, cublasMath_t mode, const Operand& a, const Operand& b);

/// Fails the call for sizes and addresses that cuBLAS has no kernel for.
void require_supported_layout(const Operand& a, const Operand& b, const Operand& c);

}  // namespace course::cublas
