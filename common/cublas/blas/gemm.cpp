// The GEMM family: plain, batched and strided, in the types of their names or in those given.
#include "cublas/blas/typed.hpp"
#include "cublas/calls/arguments.hpp"
#include "cublas/calls/call.hpp"
#include "cublas/calls/context.hpp"
#include "cublas/calls/gemm_types.hpp"
#include "cublas/calls/product.hpp"

using namespace course::cublas;

namespace {

struct GemmMatrix {
  Typed data;
  Index ld, stride = 0;
};

struct GemmCall {
  const char* symbol;
  cublasHandle_t handle;
  cublasOperation_t transa, transb;
  Index m, n, k;
  const void* alpha;
  GemmMatrix a, b;
  const void* beta;
  GemmMatrix c;
  Index count = 1;
  bool is_listed = false;
};

Operand operand_of(const GemmCall& call, const char* name, const GemmMatrix& given,
                   cublasOperation_t operation, Index rows, Index columns, const char* ld_name) {
  Operand operand = matrix(name, given.data.type, given.data.pointer, operation, rows, columns,
                           ld_name, given.ld);
  operand.count = call.count;
  operand.stride = given.stride;
  operand.is_listed = call.is_listed;
  operand.row_major_cure =
      "For row-major C = A B, ask for its transpose, which is B's times A's: pass n, m, k, then B "
      "with n, A with k, and C with n.";
  require_ld(operand);
  return operand;
}

/// `has_untyped_scalars` says that the function takes alpha and beta as `void*`.
void queue_gemm(const Context& context, const GemmCall& call, cublasComputeType_t compute,
                bool has_untyped_scalars) {
  require_operation("transa", call.transa);
  require_operation("transb", call.transb);
  require_sizes({{"m", call.m}, {"n", call.n}, {"k", call.k}, {"batchCount", call.count}});
  Product product{.stream = context.stream,
                  .a = operand_of(call, "A", call.a, call.transa, call.m, call.k, "lda"),
                  .b = operand_of(call, "B", call.b, call.transb, call.k, call.n, "ldb"),
                  .d = operand_of(call, "C", call.c, CUBLAS_OP_N, call.m, call.n, "ldc"),
                  .workspace = workspace(context.workspace, context.workspace_bytes)};
  const cudaDataType scale =
      scale_type_for(compute, product.a.type, product.b.type, product.d.type);
  if (call.m == 0 || call.n == 0 || call.count == 0) return;
  const auto read = has_untyped_scalars ? untyped_factor : factor;
  product.alpha = read("alpha", scale, call.alpha, context.scalars_on_device());
  product.beta = read("beta", scale, call.beta, context.scalars_on_device());
  product.reads_inputs = call.k != 0 && !product.alpha.is_known_zero();
  product.in_tf32 = uses_tf32(compute, context.math_mode, product.a, product.b);
  require_pointers(product);
  require_supported_layout(product.a, product.b, product.d);
  queue_product(product);
}

cublasComputeType_t compute_type_for(cudaDataType type) {
  if (type == CUDA_R_16F) return CUBLAS_COMPUTE_16F;
  if (type == CUDA_R_32I) return CUBLAS_COMPUTE_32I;
  return type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
}

cublasStatus_t typed_gemm(const GemmCall& call) {
  return api(call.symbol, [&] {
    queue_gemm(context_for_work(call.handle), call, compute_type_for(call.c.data.type), false);
  });
}

cublasStatus_t sgemm_ex(const GemmCall& call) {
  return api(call.symbol, [&] {
    const Context& context = context_for_work(call.handle);
    if (is_complex(call.c.data.type)) fail_as_not_supported("C is complex.", "Use cublasGemmEx.");
    queue_gemm(context, call, CUBLAS_COMPUTE_32F, false);
  });
}

cublasStatus_t gemm_ex(const GemmCall& call, cublasComputeType_t compute,
                       cublasGemmAlgo_t algorithm) {
  return api(call.symbol, [&] {
    const Context& context = context_for_work(call.handle);
    course::device::require((algorithm >= CUBLAS_GEMM_DEFAULT && algorithm <= CUBLAS_GEMM_ALGO23) ||
                                (algorithm >= CUBLAS_GEMM_DEFAULT_TENSOR_OP &&
                                 algorithm <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
                                algorithm == CUBLAS_GEMM_AUTOTUNE,
                            "The last argument is not a cublasGemmAlgo_t.");
    // Before CUDA 11 the compute type was a cudaDataType, and cuBLAS still takes one.
    for (const cudaDataType old :
         {CUDA_R_16F, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F, CUDA_R_32I}) {
      if (unsigned(compute) == unsigned(old)) compute = compute_type_for(old);
    }
    queue_gemm(context, call, compute, true);
  });
}

}  // namespace

#define GEMM_PARAMETERS(Int) \
  cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n, Int k
#define GEMM_ARGUMENTS __func__, handle, transa, transb, m, n, k

#define GEMM(name, Int, T)                                                                  \
  extern "C" cublasStatus_t name(GEMM_PARAMETERS(Int), const T* alpha, const T* a, Int lda, \
                                 const T* b, Int ldb, const T* beta, T* c, Int ldc) {       \
    return typed_gemm({GEMM_ARGUMENTS, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}});         \
  }
IN_FOUR_TYPES(GEMM, gemm_v2)
IN_BOTH_WIDTHS(GEMM, cublasHgemm, __half)

#define BATCHED(name, Int, T)                                                                    \
  extern "C" cublasStatus_t name(GEMM_PARAMETERS(Int), const T* alpha, const T* const a[],       \
                                 Int lda, const T* const b[], Int ldb, const T* beta,            \
                                 T* const c[], Int ldc, Int count) {                             \
    return typed_gemm({GEMM_ARGUMENTS, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}, count, true}); \
  }
IN_FOUR_TYPES(BATCHED, gemmBatched)
IN_BOTH_WIDTHS(BATCHED, cublasHgemmBatched, __half)

#define STRIDED(name, Int, T)                                                                   \
  extern "C" cublasStatus_t name(GEMM_PARAMETERS(Int), const T* alpha, const T* a, Int lda,     \
                                 long long a_stride, const T* b, Int ldb, long long b_stride,   \
                                 const T* beta, T* c, Int ldc, long long c_stride, Int count) { \
    return typed_gemm({GEMM_ARGUMENTS,                                                          \
                       alpha,                                                                   \
                       {a, lda, a_stride},                                                      \
                       {b, ldb, b_stride},                                                      \
                       beta,                                                                    \
                       {c, ldc, c_stride},                                                      \
                       count});                                                                 \
  }
IN_FOUR_TYPES(STRIDED, gemmStridedBatched)
IN_BOTH_WIDTHS(STRIDED, cublasHgemmStridedBatched, __half)

#define SGEMM_EX(name, Int)                                                                        \
  extern "C" cublasStatus_t name(GEMM_PARAMETERS(Int), const float* alpha, const void* a,          \
                                 cudaDataType a_type, Int lda, const void* b, cudaDataType b_type, \
                                 Int ldb, const float* beta, void* c, cudaDataType c_type,         \
                                 Int ldc) {                                                        \
    return sgemm_ex({GEMM_ARGUMENTS,                                                               \
                     alpha,                                                                        \
                     {{a, a_type}, lda},                                                           \
                     {{b, b_type}, ldb},                                                           \
                     beta,                                                                         \
                     {{c, c_type}, ldc}});                                                         \
  }
IN_BOTH_WIDTHS(SGEMM_EX, cublasSgemmEx)

#define GEMM_EX(name, Int)                                                                         \
  extern "C" cublasStatus_t name(GEMM_PARAMETERS(Int), const void* alpha, const void* a,           \
                                 cudaDataType a_type, Int lda, const void* b, cudaDataType b_type, \
                                 Int ldb, const void* beta, void* c, cudaDataType c_type, Int ldc, \
                                 cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {        \
    return gemm_ex(                                                                                \
        {GEMM_ARGUMENTS, alpha, {{a, a_type}, lda}, {{b, b_type}, ldb}, beta, {{c, c_type}, ldc}}, \
        compute, algorithm);                                                                       \
  }
IN_BOTH_WIDTHS(GEMM_EX, cublasGemmEx)

#define BATCHED_EX(name, Int)                                                                     \
  extern "C" cublasStatus_t name(GEMM_PARAMETERS(Int), const void* alpha, const void* const a[],  \
                                 cudaDataType a_type, Int lda, const void* const b[],             \
                                 cudaDataType b_type, Int ldb, const void* beta, void* const c[], \
                                 cudaDataType c_type, Int ldc, Int count,                         \
                                 cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {       \
    return gemm_ex({GEMM_ARGUMENTS,                                                               \
                    alpha,                                                                        \
                    {{a, a_type}, lda},                                                           \
                    {{b, b_type}, ldb},                                                           \
                    beta,                                                                         \
                    {{c, c_type}, ldc},                                                           \
                    count,                                                                        \
                    true},                                                                        \
                   compute, algorithm);                                                           \
  }
IN_BOTH_WIDTHS(BATCHED_EX, cublasGemmBatchedEx)

#define STRIDED_EX(name, Int)                                                                 \
  extern "C" cublasStatus_t name(                                                             \
      GEMM_PARAMETERS(Int), const void* alpha, const void* a, cudaDataType a_type, Int lda,   \
      long long a_stride, const void* b, cudaDataType b_type, Int ldb, long long b_stride,    \
      const void* beta, void* c, cudaDataType c_type, Int ldc, long long c_stride, Int count, \
      cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {                              \
    return gemm_ex({GEMM_ARGUMENTS,                                                           \
                    alpha,                                                                    \
                    {{a, a_type}, lda, a_stride},                                             \
                    {{b, b_type}, ldb, b_stride},                                             \
                    beta,                                                                     \
                    {{c, c_type}, ldc, c_stride},                                             \
                    count},                                                                   \
                   compute, algorithm);                                                       \
  }
IN_BOTH_WIDTHS(STRIDED_EX, cublasGemmStridedBatchedEx)
