#include "cublas/calls/product.hpp"

#include "cublas/calls/arguments.hpp"
#include "cublas/calls/queueing.hpp"

#include <fmt/format.h>

namespace course::cublas {
namespace {

void open_output(Routine& routine, const Product& product, GemmViews& views) {
  const std::string cure =
      product.beta_cure != nullptr
          ? product.beta_cure
          : fmt::format(
                "beta is not 0, so the old values of {} are added in. Set beta to 0, or "
                "give them values first.",
                product.c.value_or(product.d).name);
  if (views.beta == Number{}) {
    views.d = routine.write(product.d);
  } else if (product.c) {
    views.c = routine.read(*product.c, cure);
    views.d = routine.write(product.d);
  } else {
    views.c = views.d = routine.update(product.d, cure);
  }
}

void open_epilogue(Routine& routine, const Product& product, GemmViews& views) {
  const Epilogue& epilogue = product.epilogue;
  if (epilogue.bias != Epilogue::Bias::none) {
    const bool is_input = epilogue.bias == Epilogue::Bias::added;
    views.bias = is_input ? routine.read(product.bias) : routine.write(product.bias);
  }
  if (epilogue.aux == Epilogue::Aux::written) views.aux = routine.write(product.aux);
  if (epilogue.aux == Epilogue::Aux::read) {
    views.aux = routine.read(product.aux, "Have the forward pass write it, with an _AUX epilogue.");
  }
}

void run_product(Routine& routine, const Product& product) {
  GemmViews views{.count = product.d.count,
                  .alpha = routine.value_of(product.alpha),
                  .beta = routine.value_of(product.beta),
                  .epilogue = product.epilogue,
                  .in_tf32 = product.in_tf32};
  if (product.reads_inputs) {
    views.a = routine.read(product.a);
    views.b = routine.read(product.b);
  }
  open_output(routine, product, views);
  open_epilogue(routine, product, views);
  if (product.workspace.pointer != nullptr && product.workspace.run_length != 0) {
    routine.check_place(product.workspace);
  }
  compute_gemm(views, routine.cores());
  const View& d = views.d.first;
  routine.note_multiply_adds(double(d.rows * d.columns) * double(views.a.first.columns) *
                             double(views.count));
}

}  // namespace

void require_pointers(const Product& product) {
  if (product.reads_inputs) {
    require_pointer(product.a);
    require_pointer(product.b);
  }
  require_pointer(product.d);
}

void queue_product(const Product& product) {
  queue_work({.stream = product.stream,
              .operands = {product.a, product.b, product.c.value_or(Operand{}), product.d,
                           product.bias, product.aux, product.workspace},
              .factors = {product.alpha, product.beta},
              .rounds = product.a.type != CUDA_R_8I},
             [product](Routine& routine) { run_product(routine, product); });
}

}  // namespace course::cublas
