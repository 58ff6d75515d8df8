// The functions that change a vector: axpy, scal, copy, swap and rot.
#include "cublas/blas/typed.hpp"
#include "cublas/calls/arguments.hpp"
#include "cublas/calls/call.hpp"
#include "cublas/calls/context.hpp"
#include "cublas/calls/queueing.hpp"
#include "cublas/compute/elementwise.hpp"

using namespace course::cublas;

namespace {

struct TwoVectors {
  TwoVectors(Index size, Typed x_data, Index incx, Typed y_data, Index incy)
      : n(size),
        x(elementwise(vector("x", x_data.type, x_data.pointer, n, "incx", incx))),
        y(elementwise(vector("y", y_data.type, y_data.pointer, n, "incy", incy))) {}

  Index n;
  Operand x, y;
};

cublasStatus_t axpy(const char* symbol, cublasHandle_t handle, Typed a, const TwoVectors& vectors) {
  return api(symbol, [&] {
    const Context& context = context_for_work(handle);
    if (vectors.n <= 0) return;
    const Factor alpha = factor("alpha", a.type, a.pointer, context.scalars_on_device());
    queue_work({context.stream, {vectors.x, vectors.y}, {alpha}}, [=](Routine& routine) {
      const Number value = routine.value_of(alpha);
      if (value == Number{}) return;
      const View x = routine.read(vectors.x).first;
      const View y = routine.update(vectors.y, "axpy adds to y, so give y values first.").first;
      add_scaled(value, x, 1, y, y);
    });
  });
}

cublasStatus_t scal(const char* symbol, cublasHandle_t handle, Index n, Typed a, Typed data,
                    Index incx) {
  return api(symbol, [&] {
    const Context& context = context_for_work(handle);
    if (n <= 0 || incx <= 0) return;
    const Factor alpha = factor("alpha", a.type, a.pointer, context.scalars_on_device());
    const Operand operand = vector("x", data.type, data.pointer, n, "incx", incx);
    queue_work({context.stream, {operand}, {alpha}}, [=](Routine& routine) {
      const Number value = routine.value_of(alpha);
      const char* const cure =
          value == Number{} ? "0 times a NaN is a NaN, so clear new memory with cudaMemset." : "";
      const View x = routine.update(operand, cure).first;
      add_scaled(value, x, 0, {}, x);
    });
  });
}

cublasStatus_t copy_or_swap(const char* symbol, cublasHandle_t handle, const TwoVectors& vectors,
                            bool swaps) {
  return api(symbol, [&] {
    const Context& context = context_for_work(handle);
    if (vectors.n <= 0) return;
    queue_work({.stream = context.stream, .operands = {vectors.x, vectors.y}, .rounds = false},
               [=](Routine& routine) {
                 const View x = (swaps ? routine.update(vectors.x) : routine.read(vectors.x)).first;
                 if (swaps) return swap_elements(x, routine.update(vectors.y).first);
                 copy_elements(x, routine.write(vectors.y).first);
               });
  });
}

cublasStatus_t rot(const char* symbol, cublasHandle_t handle, const TwoVectors& vectors, Typed c,
                   Typed s) {
  return api(symbol, [&] {
    const Context& context = context_for_work(handle);
    if (vectors.n <= 0) return;
    const Factor cosine = factor("c", c.type, c.pointer, context.scalars_on_device());
    const Factor sine = factor("s", s.type, s.pointer, context.scalars_on_device());
    queue_work({context.stream, {vectors.x, vectors.y}, {cosine, sine}}, [=](Routine& routine) {
      const Number c_value = routine.value_of(cosine), s_value = routine.value_of(sine);
      const View x = routine.update(vectors.x).first, y = routine.update(vectors.y).first;
      rotate(x, y, c_value.real(), s_value.real());
    });
  });
}

}  // namespace

#define AXPY(name, Int, T)                                                                 \
  extern "C" cublasStatus_t name(cublasHandle_t handle, Int n, const T* alpha, const T* x, \
                                 Int incx, T* y, Int incy) {                               \
    return axpy(__func__, handle, alpha, {n, x, incx, y, incy});                           \
  }
IN_FOUR_TYPES(AXPY, axpy_v2)

#define SCAL_BY(name, Int, T, Alpha)                                                     \
  extern "C" cublasStatus_t name(cublasHandle_t handle, Int n, const Alpha* alpha, T* x, \
                                 Int incx) {                                             \
    return scal(__func__, handle, n, alpha, x, incx);                                    \
  }
#define SCAL(name, Int, T) SCAL_BY(name, Int, T, T)
IN_FOUR_TYPES(SCAL, scal_v2)
IN_BOTH_WIDTHS(SCAL_BY, cublasCsscal_v2, cuComplex, float)
IN_BOTH_WIDTHS(SCAL_BY, cublasZdscal_v2, cuDoubleComplex, double)

#define COPY(name, Int, T)                                                                 \
  extern "C" cublasStatus_t name(cublasHandle_t handle, Int n, const T* x, Int incx, T* y, \
                                 Int incy) {                                               \
    return copy_or_swap(__func__, handle, {n, x, incx, y, incy}, false);                   \
  }
IN_FOUR_TYPES(COPY, copy_v2)

#define SWAP(name, Int, T)                                                                       \
  extern "C" cublasStatus_t name(cublasHandle_t handle, Int n, T* x, Int incx, T* y, Int incy) { \
    return copy_or_swap(__func__, handle, {n, x, incx, y, incy}, true);                          \
  }
IN_FOUR_TYPES(SWAP, swap_v2)

#define ROT(name, Int, T)                                                                      \
  extern "C" cublasStatus_t name(cublasHandle_t handle, Int n, T* x, Int incx, T* y, Int incy, \
                                 const T* c, const T* s) {                                     \
    return rot(__func__, handle, {n, x, incx, y, incy}, c, s);                                 \
  }
IN_BOTH_WIDTHS(ROT, cublasSrot_v2, float)
IN_BOTH_WIDTHS(ROT, cublasDrot_v2, double)
