/// @file
/// A cuBLAS handle for a `bench.cu`. Include it only where COURSE_BENCH_CUBLAS is defined.
#pragma once

#include <cublas_v2.h>

#include <stdexcept>
#include <string>

namespace course::bench {

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
  }
}

/// The program's one handle.
inline cublasHandle_t cublas() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) check(cublasCreate(&handle));
  return handle;
}

}  // namespace course::bench
