#include "cublas/compute/gemm.hpp"

#include "cublas/compute/elements.hpp"
#include "cublas/compute/multiply.hpp"

#include <cmath>
#include <numbers>

namespace course::cublas {
namespace {

using Activation = Epilogue::Activation;
using Aux = Epilogue::Aux;
using Bias = Epilogue::Bias;

/// The matrices of one member of the batch.
struct Member {
  View a, b, c, d, bias, aux;
};

// cuBLASLt uses the approximation of GELU by tanh.
constexpr double gelu_scale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi, gelu_cubic = 0.044715;

double gelu_tanh(double x) { return std::tanh(gelu_scale * (x + gelu_cubic * x * x * x)); }

double gelu_derivative(double x) {
  const double t = gelu_tanh(x);
  return (1 + t + x * (1 - t * t) * gelu_scale * (1 + 3 * gelu_cubic * x * x)) / 2;
}

void apply_relu(Aux aux, const View& mask, Index column, std::span<double> values) {
  for (Index row = 0; row < std::ssize(values); ++row) {
    const std::byte bit = std::byte{1} << row % 8;
    std::byte* const bits = aux == Aux::none ? nullptr : mask.at(row / 8, column);
    const bool passes = aux == Aux::read ? (*bits & bit) == bit : !(values[row] < 0);
    if (aux == Aux::written) *bits = passes ? *bits | bit : *bits & ~bit;
    if (!passes) values[row] = 0;
  }
}

void apply_gelu(Aux aux, const View& inputs, Index column, std::span<double> values,
                std::span<double> scratch) {
  if (aux == Aux::read) {
    load(inputs, 0, column, scratch);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= gelu_derivative(scratch[i]);
    return;
  }
  if (aux == Aux::written) store<double>(inputs, 0, column, values);
  for (double& value : values) value *= (1 + gelu_tanh(value)) / 2;
}

template <class Value>
void add_column(Value factor, const View& from, Index column, std::span<Value> sums,
                std::span<Value> scratch) {
  load(from, 0, column, scratch);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * scratch[i];
}

void apply_epilogue(const Epilogue& epilogue, const Member& member, Index column,
                    std::span<double> values, std::span<double> scratch) {
  if (epilogue.bias == Bias::added) add_column(1.0, member.bias, 0, values, scratch);
  if (epilogue.activation == Activation::relu) apply_relu(epilogue.aux, member.aux, column, values);
  if (epilogue.activation == Activation::gelu) {
    apply_gelu(epilogue.aux, member.aux, column, values, scratch);
  }
}

void store_row_sums(const View& matrix, const View& to) {
  std::vector<double> sums(to.rows), scratch(to.rows);
  for (Index column = 0; matrix.data != nullptr && column < matrix.columns; ++column) {
    add_column<double>(1, matrix, column, sums, scratch);
  }
  store<double>(to, 0, 0, sums);
}

template <class Value>
void store_result(const GemmViews& gemm, const Member& member, const View& product,
                  const Cores& cores) {
  constexpr Index columns_per_job = 64;
  const View& d = member.d;
  const bool sums_rows = gemm.epilogue.bias == Bias::sums_of_d;
  std::vector<Value> row_sums(sums_rows ? d.rows : 0);
  const auto store_columns = [&](Index job) {
    std::vector<Value> values(d.rows), scratch(d.rows);
    const Index first = job * columns_per_job;
    for (Index column = first; column < std::min(first + columns_per_job, d.columns); ++column) {
      std::ranges::fill(values, Value{});
      if (product.data != nullptr) {
        add_column<Value>(as<Value>(gemm.alpha), product, column, values, scratch);
      }
      if (member.c.data != nullptr) {
        add_column<Value>(as<Value>(gemm.beta), member.c, column, values, scratch);
      }
      if constexpr (std::is_same_v<Value, double>) {
        apply_epilogue(gemm.epilogue, member, column, values, scratch);
      }
      for (std::size_t i = 0; i < row_sums.size(); ++i) row_sums[i] += values[i];
      store<Value>(d, 0, column, values);
    }
  };
  (sums_rows ? cores.one() : cores)
      .for_each(pieces_in(d.columns, columns_per_job), double(d.rows * d.columns), store_columns);
  if (sums_rows) store<Value>(member.bias, 0, 0, row_sums);
}

void compute_member(const GemmViews& gemm, Index index, const Cores& cores) {
  Member member{gemm.a[index], gemm.b[index],    gemm.c[index],
                gemm.d[index], gemm.bias[index], gemm.aux[index]};
  // Columns are worked on one by one, so a D that is stored by rows is computed as its transpose.
  if (member.d.row_step != 1 && member.d.column_step == 1 && gemm.epilogue.bias == Bias::none &&
      gemm.epilogue.aux == Aux::none) {
    member = {member.b.transposed(), member.a.transposed(), member.c.transposed(),
              member.d.transposed()};
  }
  OwnedMatrix product;
  if (member.a.data != nullptr) {
    product = multiply(member.a, member.b, {gemm.in_tf32, gemm.count == 1}, cores);
  }
  if (is_complex(member.d.type)) return store_result<Number>(gemm, member, product.view, cores);
  store_result<double>(gemm, member, product.view, cores);
  if (gemm.epilogue.bias == Bias::sums_of_a) store_row_sums(member.a, member.bias);
  if (gemm.epilogue.bias == Bias::sums_of_b) store_row_sums(member.b.transposed(), member.bias);
}

}  // namespace

void compute_gemm(const GemmViews& gemm, const Cores& cores) {
  if (gemm.count < 2 * Index{cores.count}) {
    for (Index index = 0; index < gemm.count; ++index) compute_member(gemm, index, cores);
    return;
  }
  const View& d = gemm.d.first;
  const Cores one = cores.one();
  cores.for_each(gemm.count, double(d.rows * d.columns) * double(gemm.count * gemm.a.first.columns),
                 [&](Index index) { compute_member(gemm, index, one); });
}

}  // namespace course::cublas
