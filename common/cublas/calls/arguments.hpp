/// \file
/// The checks that cuBLAS makes before it queues anything, and the scalars that it reads meanwhile.
#pragma once

#include "cublas/operands/operand.hpp"

#include <initializer_list>

namespace course::cublas {

struct NamedSize {
  const char* name;
  Index value;
};

// These fail the call with CUBLAS_STATUS_INVALID_VALUE.
void require_sizes(std::initializer_list<NamedSize> sizes);
void require_operation(const char* name, cublasOperation_t operation);
void require_ld(const Operand& matrix);
void require_pointer(const Operand& operand);

/// Reads the scalar at once, unless the pointer mode says that it is `on_device`.
Factor factor(const char* name, cudaDataType type, const void* pointer, bool on_device);
/// The same for a `void*`, where the compiler has not checked the scalar's type.
Factor untyped_factor(const char* name, cudaDataType type, const void* pointer, bool on_device);
/// Where the result of a reduction goes.
Operand result_place(cudaDataType type, void* pointer, bool on_device);

}  // namespace course::cublas
