#include "cublas/compute/elements.hpp"

#include "sim/ops/arithmetic/float_format.hpp"

#include <cmath>

namespace course::cublas {
namespace {

namespace formats = sim::arithmetic;

template <class Stored, class Value, class Convert = std::identity>
void gather(const std::byte* from, Index step, std::span<Value> values, Convert convert = {}) {
  const auto* const stored = reinterpret_cast<const Stored*>(from);
  const Index count = std::ssize(values);
  if (step == 1) {  // a loop of its own, which becomes vector code
    for (Index i = 0; i < count; ++i) values[i] = Value(convert(stored[i]));
  } else {
    for (Index i = 0; i < count; ++i) values[i] = Value(convert(stored[i * step]));
  }
}

template <class Stored, class Value, class Convert = std::identity>
void scatter(std::byte* to, Index step, std::span<const Value> values, Convert convert = {}) {
  auto* const stored = reinterpret_cast<Stored*>(to);
  for (Index i = 0; i < std::ssize(values); ++i) stored[i * step] = Stored(convert(values[i]));
}

/// A 32-bit result wraps round, as it does on a GPU.
std::int64_t wrapped(double value) { return static_cast<std::int64_t>(std::fmod(value, 0x1p32)); }

}  // namespace

template <class Value>
void load(const View& view, Index row, Index column, std::span<Value> values) {
  const std::byte* const from = view.at(row, column);
  const Index step = view.row_step;
  if constexpr (std::is_same_v<Value, Number>) {
    if (view.type == CUDA_C_32F) {
      gather<std::complex<float>>(from, step, values);
    } else {
      gather<Number>(from, step, values);
    }
    if (!view.conjugate) return;
    for (Number& value : values) value = std::conj(value);
  } else {
    switch (view.type) {
      case CUDA_R_16F:
        return gather<std::uint16_t>(from, step, values,
                                     [](std::uint16_t bits) { return formats::from_f16(bits); });
      case CUDA_R_16BF:
        return gather<std::uint16_t>(from, step, values,
                                     [](std::uint16_t bits) { return formats::from_bf16(bits); });
      case CUDA_R_8I:
        return gather<std::int8_t>(from, step, values);
      case CUDA_R_32I:
        return gather<std::int32_t>(from, step, values);
      case CUDA_R_64F:
        return gather<double>(from, step, values);
      default:
        return gather<float>(from, step, values);
    }
  }
}

template <class Value>
void store(const View& view, Index row, Index column, std::span<const Value> values) {
  std::byte* const to = view.at(row, column);
  const Index step = view.row_step;
  if constexpr (std::is_same_v<Value, Number>) {
    if (view.type == CUDA_C_32F) return scatter<std::complex<float>>(to, step, values);
    scatter<Number>(to, step, values);
  } else {
    switch (view.type) {
      case CUDA_R_16F:
        return scatter<std::uint16_t>(to, step, values,
                                      [](double value) { return formats::to_f16(float(value)); });
      case CUDA_R_16BF:
        return scatter<std::uint16_t>(to, step, values,
                                      [](double value) { return formats::to_bf16(float(value)); });
      case CUDA_R_32I:
        return scatter<std::int32_t>(to, step, values, wrapped);
      case CUDA_R_64I:
        return scatter<std::int64_t>(to, step, values);
      case CUDA_R_64F:
        return scatter<double>(to, step, values);
      default:
        return scatter<float>(to, step, values);
    }
  }
}

template void load(const View&, Index, Index, std::span<float>);
template void load(const View&, Index, Index, std::span<double>);
template void load(const View&, Index, Index, std::span<Number>);
template void store(const View&, Index, Index, std::span<const double>);
template void store(const View&, Index, Index, std::span<const Number>);

Number load_scalar(cudaDataType type, const std::byte* from) {
  const View view{type, const_cast<std::byte*>(from)};
  Number complex;
  double real = 0;
  if (is_complex(type)) {
    load<Number>(view, 0, 0, {&complex, 1});
    return complex;
  }
  load<double>(view, 0, 0, {&real, 1});
  return real;
}

void store_scalar(cudaDataType type, std::byte* to, Number value) {
  const double real = value.real();
  if (is_complex(type)) return store<Number>({type, to}, 0, 0, {&value, 1});
  store<double>({type, to}, 0, 0, {&real, 1});
}

}  // namespace course::cublas
