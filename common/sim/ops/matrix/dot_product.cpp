#include "sim/ops/matrix/dot_product.hpp"

#include <array>
#include <cmath>

namespace course::sim::matrix {
namespace {

/// Rounds `total` times two to the power of `top - precision.of_terms`.
u64 round_sum(double total, int top, const Format& to, Precision precision) {
  constexpr int far_from_limits = 100;
  const int exponent = top - precision.of_terms;
  const u64 dropped = (u64{1} << (23 - precision.of_result)) - 1;
  if (&to == &f32_format && std::abs(top) <= far_from_limits) {
    // Toward zero: the bits that a float has no room for are dropped.
    const auto cut = std::bit_cast<double>(std::bit_cast<u64>(total) >> 29 << 29);
    return to_word(static_cast<float>(cut) * std::bit_cast<float>((exponent + 127) << 23)) &
           ~dropped;
  }
  // Although f32 rounds toward zero, it overflows to infinity.
  const bool nearest = &to == &f16_format ||
                       (top > far_from_limits && std::ldexp(std::abs(total), exponent) >= 0x1p128);
  const u64 bits = to.round(total < 0, static_cast<u64>(std::abs(total)), exponent,
                            nearest ? Rounding::nearest_even : Rounding::zero);
  if (bits == to.sign()) return 0;
  return &to == &f32_format ? bits & ~dropped : bits;
}

}  // namespace

const Format& format_of_element(Element element) {
  constexpr std::array formats{&f16_format, &bf16_format, &tf32_format, &f32_format,
                               &f64_format, &e4m3_format, &e5m2_format};
  return *formats[static_cast<unsigned>(element)];
}

U32x8 accumulate(const Split* a, const Split* b, unsigned begin, unsigned end, const Split& old,
                 const Format& to, Precision precision) {
  constexpr int least_exponent = -133;
  const auto product = [&](unsigned k) {
    return Split{a[k / piece].significands[k % piece] * b[k].significands,
                 a[k / piece].exponents[k % piece] + b[k].exponents};
  };
  Ints top = greater_of(old.exponents, Ints{} + least_exponent);
  // It is an infinity or a NaN if the sum is, and otherwise of no use.
  Floats unaligned = old.significands;
  for (unsigned k = begin; k < end; ++k) {
    top = greater_of(top, product(k).exponents);
    unaligned += product(k).significands;
  }
  const Ints is_finite = unaligned * 0 == 0;
  const auto aligned = [&](const Split& term) {
    const Ints scale = precision.of_terms + greater_of(term.exponents - top, Ints{} - 64);
    const Floats scaled = term.significands * powers_of_two(scale);
    return __builtin_convertvector(is_finite ? scaled : 0, Ints);
  };
  // Each term is below 2^27, so all 17 of them need two words.
  Ints even = aligned(old), odd{};
  for (unsigned k = begin; k < end; k += 2) {
    even += aligned(product(k));
    odd += aligned(product(k + 1));
  }
  U32x8 sums{};
  for (unsigned column = 0; column < piece; ++column) {
    const double total = static_cast<double>(even[column]) + odd[column];
    sums[column] = is_finite[column] != 0 ? round_sum(total, top[column], to, precision)
                                          : to.round(unaligned[column]);
  }
  return sums;
}

}  // namespace course::sim::matrix
