// The functions that make one number of a vector: dot, nrm2, asum, iamax and iamin.
#include "cublas/blas/typed.hpp"
#include "cublas/calls/arguments.hpp"
#include "cublas/calls/call.hpp"
#include "cublas/calls/context.hpp"
#include "cublas/calls/queueing.hpp"
#include "cublas/compute/elements.hpp"
#include "cublas/compute/elementwise.hpp"

using namespace course::cublas;

namespace {

enum class Reduction { dot, conjugate_dot, nrm2, asum, iamax, iamin };

/// With no inputs, the result is 0.
Number reduce(Routine& routine, Reduction reduction, const std::vector<Operand>& inputs) {
  if (inputs.empty()) return 0;
  View x = routine.read(inputs[0]).first;
  x.conjugate = reduction == Reduction::conjugate_dot;
  switch (reduction) {
    case Reduction::dot:
    case Reduction::conjugate_dot:
      return dot_product(x, routine.read(inputs[1]).first);
    case Reduction::nrm2:
      return euclidean_norm(x);
    case Reduction::asum:
      return sum_of_magnitudes(x);
    default:
      return static_cast<double>(place_of_extreme(x, reduction == Reduction::iamax));
  }
}

/// A result in host memory makes the host wait.
cublasStatus_t run_reduction(const char* symbol, cublasHandle_t handle, Reduction reduction,
                             const std::vector<Operand>& inputs, Typed result) {
  auto* const target = static_cast<std::byte*>(const_cast<void*>(result.pointer));
  std::shared_ptr<Number> for_host;
  const cublasStatus_t status = api(symbol, [&] {
    const Context& context = context_for_work(handle);
    const Operand place = result_place(result.type, target, context.scalars_on_device());
    Work work{.stream = context.stream, .operands = inputs, .rounds = reduction < Reduction::iamax};
    if (context.scalars_on_device()) {
      work.operands.push_back(place);
      return queue_work(std::move(work), [=](Routine& routine) {
        routine.store_result(place, reduce(routine, reduction, inputs));
      });
    }
    for_host = std::make_shared<Number>();
    if (inputs.empty()) return;
    work.waits = true;
    queue_work(std::move(work),
               [=](Routine& routine) { *for_host = reduce(routine, reduction, inputs); });
  });
  // Outside the call, this is checked as any other write by the host is.
  if (for_host && status == CUBLAS_STATUS_SUCCESS) store_scalar(result.type, target, *for_host);
  return status;
}

cublasStatus_t dot(const char* symbol, cublasHandle_t handle, Index n, Typed x, Index incx, Typed y,
                   Index incy, Typed result, Reduction reduction) {
  std::vector<Operand> inputs;
  if (n > 0) {
    inputs = {vector("x", x.type, x.pointer, n, "incx", incx),
              vector("y", y.type, y.pointer, n, "incy", incy)};
  }
  return run_reduction(symbol, handle, reduction, inputs, result);
}

cublasStatus_t measure(const char* symbol, cublasHandle_t handle, Index n, Typed x, Index incx,
                       Typed result, Reduction reduction) {
  std::vector<Operand> inputs;
  if (n > 0 && incx > 0) inputs = {vector("x", x.type, x.pointer, n, "incx", incx)};
  return run_reduction(symbol, handle, reduction, inputs, result);
}

}  // namespace

#define DOT(name, Int, T, reduction)                                                             \
  extern "C" cublasStatus_t name(cublasHandle_t handle, Int n, const T* x, Int incx, const T* y, \
                                 Int incy, T* result) {                                          \
    return dot(__func__, handle, n, x, incx, y, incy, result, Reduction::reduction);             \
  }
IN_BOTH_WIDTHS(DOT, cublasSdot_v2, float, dot)
IN_BOTH_WIDTHS(DOT, cublasDdot_v2, double, dot)
IN_BOTH_WIDTHS(DOT, cublasCdotu_v2, cuComplex, dot)
IN_BOTH_WIDTHS(DOT, cublasZdotu_v2, cuDoubleComplex, dot)
IN_BOTH_WIDTHS(DOT, cublasCdotc_v2, cuComplex, conjugate_dot)
IN_BOTH_WIDTHS(DOT, cublasZdotc_v2, cuDoubleComplex, conjugate_dot)

#define MEASURE(name, Int, T, Result, reduction)                                     \
  extern "C" cublasStatus_t name(cublasHandle_t handle, Int n, const T* x, Int incx, \
                                 Result* result) {                                   \
    return measure(__func__, handle, n, x, incx, result, Reduction::reduction);      \
  }
#define NORMS(reduction)                                                         \
  IN_BOTH_WIDTHS(MEASURE, cublasS##reduction##_v2, float, float, reduction)      \
  IN_BOTH_WIDTHS(MEASURE, cublasD##reduction##_v2, double, double, reduction)    \
  IN_BOTH_WIDTHS(MEASURE, cublasSc##reduction##_v2, cuComplex, float, reduction) \
  IN_BOTH_WIDTHS(MEASURE, cublasDz##reduction##_v2, cuDoubleComplex, double, reduction)
NORMS(nrm2)
NORMS(asum)

#define PLACE(name, Int, T, reduction) MEASURE(name, Int, T, Int, reduction)
#define PLACES(extreme)                                                \
  IN_BOTH_WIDTHS(PLACE, cublasIs##extreme##_v2, float, i##extreme)     \
  IN_BOTH_WIDTHS(PLACE, cublasId##extreme##_v2, double, i##extreme)    \
  IN_BOTH_WIDTHS(PLACE, cublasIc##extreme##_v2, cuComplex, i##extreme) \
  IN_BOTH_WIDTHS(PLACE, cublasIz##extreme##_v2, cuDoubleComplex, i##extreme)
PLACES(amax)
PLACES(amin)
