// Copies of vectors and matrices between the host and the device.
#include "cublas/calls/copies.hpp"

#include "cublas/blas/typed.hpp"
#include "cublas/calls/call.hpp"

using namespace course::cublas;

namespace {

cublasStatus_t run_copy(const char* symbol, void (*copy)(const MatrixCopy&),
                        const MatrixCopy& what) {
  return api(symbol, [&] { copy(what); }, CallKind::copy);
}

}  // namespace

#define VECTOR(name, Int, to_device)                                                            \
  extern "C" cublasStatus_t name(Int n, Int size, const void* x, Int incx, void* y, Int incy) { \
    return run_copy(__func__, copy_vector, {1, n, size, x, incx, y, incy, to_device});          \
  }
IN_BOTH_WIDTHS(VECTOR, cublasSetVector, true)
IN_BOTH_WIDTHS(VECTOR, cublasGetVector, false)

#define VECTOR_ASYNC(name, Int, to_device)                                                     \
  extern "C" cublasStatus_t name(Int n, Int size, const void* x, Int incx, void* y, Int incy,  \
                                 cudaStream_t stream) {                                        \
    return run_copy(__func__, copy_vector, {1, n, size, x, incx, y, incy, to_device, stream}); \
  }
IN_BOTH_WIDTHS(VECTOR_ASYNC, cublasSetVectorAsync, true)
IN_BOTH_WIDTHS(VECTOR_ASYNC, cublasGetVectorAsync, false)

#define MATRIX(name, Int, to_device)                                                               \
  extern "C" cublasStatus_t name(Int rows, Int columns, Int size, const void* a, Int lda, void* b, \
                                 Int ldb) {                                                        \
    return run_copy(__func__, copy_matrix, {rows, columns, size, a, lda, b, ldb, to_device});      \
  }
IN_BOTH_WIDTHS(MATRIX, cublasSetMatrix, true)
IN_BOTH_WIDTHS(MATRIX, cublasGetMatrix, false)

#define MATRIX_ASYNC(name, Int, to_device)                                                         \
  extern "C" cublasStatus_t name(Int rows, Int columns, Int size, const void* a, Int lda, void* b, \
                                 Int ldb, cudaStream_t stream) {                                   \
    return run_copy(__func__, copy_matrix,                                                         \
                    {rows, columns, size, a, lda, b, ldb, to_device, stream});                     \
  }
IN_BOTH_WIDTHS(MATRIX_ASYNC, cublasSetMatrixAsync, true)
IN_BOTH_WIDTHS(MATRIX_ASYNC, cublasGetMatrixAsync, false)
