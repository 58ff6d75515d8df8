/// \file
/// The settings behind a handle. cuBLASLt accepts cuBLAS's handles, so both come from one table.
#pragma once

#include "cublas/abi.hpp"

namespace course::cublas {

struct Context {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  const void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  // Hints, kept as given.
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  int multiprocessors = 0;

  [[nodiscard]] bool scalars_on_device() const {
    return pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
  }
};

// These are for the body of a call. `variable` is where the program will keep the handle.
void* create_context(const void* variable, const char* destroyer);
void destroy_context(void* handle);
Context& context_of(void* handle);
/// The same, for a call that queues work. That fails once a kernel has.
Context& context_for_work(void* handle);

}  // namespace course::cublas
