// gemv, ger and geam.
#include "cublas/blas/typed.hpp"
#include "cublas/calls/arguments.hpp"
#include "cublas/calls/call.hpp"
#include "cublas/calls/context.hpp"
#include "cublas/calls/product.hpp"
#include "cublas/calls/queueing.hpp"
#include "cublas/compute/elementwise.hpp"

#include <fmt/format.h>

using namespace course::cublas;

namespace {

/// A matrix and its leading dimension, or a vector and its increment.
struct Strided {
  Typed data;
  Index step;
};

void note_forbidden(const std::string& what) {
  note_misuse("is given " + what, "cuBLAS's manual forbids that, though some versions let it pass.",
              "Check the arguments and their order.");
}

cublasStatus_t gemv(const char* symbol, cublasHandle_t handle, cublasOperation_t trans, Index m,
                    Index n, Typed alpha, Strided a, Strided x, Typed beta, Strided y) {
  return api(symbol, [&] {
    const Context& context = context_for_work(handle);
    if (trans == CUBLAS_OP_CONJG && !is_complex(alpha.type)) {
      note_forbidden("CUBLAS_OP_CONJG");
      trans = CUBLAS_OP_N;
    }
    require_operation("trans", trans);
    if (m < 0 || n < 0) note_forbidden("a negative size, and does nothing");
    if (m <= 0 || n <= 0) return;
    if (x.step == 0) note_forbidden("an incx of 0");
    if (trans != CUBLAS_OP_N) std::swap(m, n);
    const cudaDataType type = alpha.type;
    Product product{.stream = context.stream,
                    .a = matrix("A", type, a.data.pointer, trans, m, n, "lda", a.step),
                    .b = vector("x", type, x.data.pointer, n, "incx", x.step),
                    .d = vector("y", type, y.data.pointer, m, "incy", y.step)};
    product.a.row_major_cure = "For a row-major A, swap m and n, and pass CUBLAS_OP_T.";
    require_ld(product.a);
    product.alpha = factor("alpha", type, alpha.pointer, context.scalars_on_device());
    product.beta = factor("beta", type, beta.pointer, context.scalars_on_device());
    product.reads_inputs = !product.alpha.is_known_zero();
    require_pointers(product);
    queue_product(product);
  });
}

cublasStatus_t ger(const char* symbol, cublasHandle_t handle, Index m, Index n, Typed alpha,
                   Strided x, Strided y, Strided a, cublasOperation_t on_y) {
  return api(symbol, [&] {
    const Context& context = context_for_work(handle);
    require_sizes({{"m", m}, {"n", n}});
    if (x.step == 0 || y.step == 0)
      fail_as_invalid("incx or incy is 0.", "Pass 1 for a vector with no gaps.");
    const cudaDataType type = alpha.type;
    Product product{.stream = context.stream,
                    .a = vector("x", type, x.data.pointer, m, "incx", x.step),
                    .b = vector("y", type, y.data.pointer, n, "incy", y.step),
                    .d = matrix("A", type, a.data.pointer, CUBLAS_OP_N, m, n, "lda", a.step),
                    .beta = {.value = 1},
                    .beta_cure = "ger adds to A, so give A values first."};
    product.b.operation = on_y;
    product.d.row_major_cure = "For a row-major A, swap m with n and x with y.";
    require_ld(product.d);
    if (m == 0 || n == 0) return;
    product.alpha = factor("alpha", type, alpha.pointer, context.scalars_on_device());
    if (!product.alpha.is_known_zero()) queue_product(product);
  });
}

void require_same_layout_if_in_place(const Operand& input, const Operand& c) {
  if (input.pointer != c.pointer || (input.operation == CUBLAS_OP_N && input.ld == c.ld)) return;
  fail_as_invalid(
      fmt::format(
          "C is the same memory as {}, which is transposed or has another leading dimension.",
          input.name),
      "geam cannot transpose in place. Give C a buffer of its own.");
}

cublasStatus_t geam(const char* symbol, cublasHandle_t handle, cublasOperation_t transa,
                    cublasOperation_t transb, Index m, Index n, Typed alpha_at, Strided a_at,
                    Typed beta_at, Strided b_at, Strided c_at) {
  return api(symbol, [&] {
    const Context& context = context_for_work(handle);
    require_operation("transa", transa);
    require_operation("transb", transb);
    require_sizes({{"m", m}, {"n", n}});
    const cudaDataType type = alpha_at.type;
    const auto checked = [&](const char* name, Strided at, cublasOperation_t operation,
                             const char* ld_name) {
      Operand operand =
          elementwise(matrix(name, type, at.data.pointer, operation, m, n, ld_name, at.step));
      operand.row_major_cure = "For row-major matrices, swap m and n.";
      require_ld(operand);
      return operand;
    };
    const Operand a = checked("A", a_at, transa, "lda"), b = checked("B", b_at, transb, "ldb"),
                  c = checked("C", c_at, CUBLAS_OP_N, "ldc");
    if (m == 0 || n == 0) return;
    require_same_layout_if_in_place(a, c);
    require_same_layout_if_in_place(b, c);
    const Factor alpha = factor("alpha", type, alpha_at.pointer, context.scalars_on_device());
    const Factor beta = factor("beta", type, beta_at.pointer, context.scalars_on_device());
    queue_work({context.stream, {a, b, c}, {alpha, beta}}, [=](Routine& routine) {
      const Number alpha_value = routine.value_of(alpha), beta_value = routine.value_of(beta);
      const View x = alpha_value == Number{} ? View{} : routine.read(a).first;
      const View y = beta_value == Number{} ? View{} : routine.read(b).first;
      add_scaled(alpha_value, x, beta_value, y, routine.write(c).first);
    });
  });
}

}  // namespace

#define GEMV(name, Int, T)                                                                     \
  extern "C" cublasStatus_t name(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, \
                                 const T* alpha, const T* a, Int lda, const T* x, Int incx,    \
                                 const T* beta, T* y, Int incy) {                              \
    return gemv(__func__, handle, trans, m, n, alpha, {a, lda}, {x, incx}, beta, {y, incy});   \
  }
IN_FOUR_TYPES(GEMV, gemv_v2)

#define GER(name, Int, T, on_y)                                                                   \
  extern "C" cublasStatus_t name(cublasHandle_t handle, Int m, Int n, const T* alpha, const T* x, \
                                 Int incx, const T* y, Int incy, T* a, Int lda) {                 \
    return ger(__func__, handle, m, n, alpha, {x, incx}, {y, incy}, {a, lda}, on_y);              \
  }
IN_BOTH_WIDTHS(GER, cublasSger_v2, float, CUBLAS_OP_T)
IN_BOTH_WIDTHS(GER, cublasDger_v2, double, CUBLAS_OP_T)
IN_BOTH_WIDTHS(GER, cublasCgeru_v2, cuComplex, CUBLAS_OP_T)
IN_BOTH_WIDTHS(GER, cublasZgeru_v2, cuDoubleComplex, CUBLAS_OP_T)
IN_BOTH_WIDTHS(GER, cublasCgerc_v2, cuComplex, CUBLAS_OP_C)
IN_BOTH_WIDTHS(GER, cublasZgerc_v2, cuDoubleComplex, CUBLAS_OP_C)

#define GEAM(name, Int, T)                                                                      \
  extern "C" cublasStatus_t name(                                                               \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,  \
      const T* alpha, const T* a, Int lda, const T* beta, const T* b, Int ldb, T* c, Int ldc) { \
    return geam(__func__, handle, transa, transb, m, n, alpha, {a, lda}, beta, {b, ldb},        \
                {c, ldc});                                                                      \
  }
IN_FOUR_TYPES(GEAM, geam)
