#include "sim/ops/matrix/tensor_core.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace course::sim::matrix {
namespace {

constexpr int no_exponent = -1000;

/// A row of D is computed in pieces of this many elements, as vector code.
constexpr unsigned piece = 8;
constexpr unsigned max_depth = 32;

using Floats [[gnu::vector_size(4 * piece)]] = float;
using Ints [[gnu::vector_size(4 * piece)]] = s32;

/// Numbers as the hardware sees them: a subnormal is not normalized.
struct Split {
  Floats significands;  ///< Each is less than 2 in size, or else infinite or a NaN.
  Ints exponents;
};

const Format& format_of_element(Element element) {
  constexpr std::array formats{&f16_format, &bf16_format, &tf32_format, &f32_format,
                               &f64_format, &e4m3_format, &e5m2_format};
  return *formats[static_cast<unsigned>(element)];
}

[[gnu::always_inline]] inline Ints greater_of(Ints a, Ints b) { return a > b ? a : b; }

[[gnu::always_inline]] inline Split split(U32x8 bits, const Format& format) {
  const auto magnitude = reinterpret_cast<Ints>(bits & static_cast<u32>(format.nan()));
  const Ints field = magnitude >> format.fraction_bits;
  const Ints fraction = magnitude << (23 - format.fraction_bits) & 0x7fffff;
  const auto normal = reinterpret_cast<Floats>(fraction | s32{f32_format.one()});
  const auto special = reinterpret_cast<Floats>(fraction | s32{f32_format.infinity()});
  const Floats finite = field == 0 ? normal - 1 : normal;
  const Floats size = magnitude > static_cast<s32>(format.largest()) ? special : finite;
  return {(bits & static_cast<u32>(format.sign())) != 0 ? -size : size,
          magnitude == 0 ? no_exponent : greater_of(field, Ints{} + 1) - format.bias()};
}

/// Splits the elements of A or B that `element(0)` to `element(piece - 1)` give.
template <class Read>
Split split_factors(Element type, Read element) {
  const Format& format = format_of_element(type);
  U32x8 bits{};
  for (unsigned index = 0; index < piece; ++index) bits[index] = static_cast<u32>(element(index));
  if (format.width() != 8) return split(type == Element::tf32 ? bits >> 13 : bits, format);
  for (unsigned index = 0; index < piece; ++index)
    bits[index] = static_cast<u32>(f16_format.round(format.value(bits[index])));
  return split(bits, f16_format);
}

constexpr int kept_bits = 25;

/// Rounds `total` times two to the power of `top - kept_bits`.
u64 round_sum(double total, int top, const Format& to) {
  constexpr int far_from_limits = 100;
  if (&to == &f32_format && std::abs(top) <= far_from_limits) {
    // Toward zero: the bits that a float has no room for are dropped.
    const auto cut = std::bit_cast<double>(std::bit_cast<u64>(total) >> 29 << 29);
    return to_word(static_cast<float>(cut) * std::bit_cast<float>((top - kept_bits + 127) << 23));
  }
  // Although f32 rounds toward zero, it overflows to infinity.
  const bool nearest =
      &to == &f16_format ||
      (top > far_from_limits && std::ldexp(std::abs(total), top - kept_bits) >= 0x1p128);
  return to.round(total < 0, static_cast<u64>(std::abs(total)), top - kept_bits,
                  nearest ? Rounding::nearest_even : Rounding::zero);
}

/// One step of a dot product. The products are exact. They and the old sum are aligned to the
/// largest exponent among them and cut off after 25 fraction bits, then added, and rounded once.
///
/// `a` holds a row of A, and `b` a piece of each row of B.
void accumulate(const Split* a, const Split* b, unsigned begin, unsigned end, u64* sums,
                const Format& from, const Format& to) {
  constexpr int least_exponent = -133;
  U32x8 old_bits{};
  for (unsigned column = 0; column < piece; ++column)
    old_bits[column] = static_cast<u32>(sums[column]);
  const Split old = split(old_bits, from);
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
    const Ints scale = kept_bits + greater_of(term.exponents - top, Ints{} - 64);
    const Floats scaled = term.significands * reinterpret_cast<Floats>((scale + 127) << 23);
    return __builtin_convertvector(is_finite ? scaled : 0, Ints);
  };
  // Each term is below 2^27, so all 17 of them need two words.
  Ints even = aligned(old), odd{};
  for (unsigned k = begin; k < end; k += 2) {
    even += aligned(product(k));
    odd += aligned(product(k + 1));
  }
  for (unsigned column = 0; column < piece; ++column) {
    sums[column] = is_finite[column] != 0
                       ? round_sum(static_cast<double>(even[column]) + odd[column], top[column], to)
                       : to.round(unaligned[column]);
  }
}

void multiply_floats(Matrices& matrices, Product how) {
  const auto [m, n, depth] = dimensions(how.shape);
  // The low halves of all registers of 8-bit floats make one step, and the high halves the next.
  const auto k_at = [is_8_bit = bits_of(how.a) == 8](unsigned turn) {
    return is_8_bit ? turn % 16 / 2 * 4 + turn / 16 * 2 + turn % 2 : turn;
  };
  const unsigned step = how.a == Element::tf32 && n == 16 ? 4 : std::min(depth, 16U);

  constexpr unsigned max_rows = 32;
  std::array<std::array<Split, max_depth / piece>, max_rows> a;
  for (unsigned row = 0; row < m; ++row) {
    for (unsigned k = 0; k < depth; k += piece) {
      a[row][k / piece] = split_factors(how.a, [&](unsigned index) {
        return k + index < depth ? matrices.a[row * depth + k_at(k + index)] : 0;
      });
    }
  }
  for (unsigned first = 0; first < n; first += piece) {
    std::array<Split, max_depth> b;
    for (unsigned k = 0; k < depth; ++k) {
      b[k] = split_factors(
          how.b, [&](unsigned column) { return matrices.b[(first + column) * depth + k_at(k)]; });
    }
    for (unsigned row = 0; row < m; ++row) {
      for (unsigned k = 0; k < depth; k += step) {
        accumulate(a[row].data(), b.data(), k, k + step, &matrices.c[row * n + first],
                   format_of_element(k == 0 ? how.c : how.d), format_of_element(how.d));
      }
    }
  }
}

/// For mma, sm_90 widens these to f16, and adds C last with an ordinary addition.
void multiply_8_bit_floats(Matrices& matrices, Product how) {
  const auto c = std::exchange(matrices.c, {});
  multiply_floats(matrices, how);
  const Format& format = format_of_element(how.d);
  for (std::size_t index = 0; index < c.size(); ++index) {
    matrices.c[index] =
        format.round(format.value(matrices.c[index]) + format_of_element(how.c).value(c[index]));
  }
}

/// `step(sum, a, b)` adds one product to a sum.
template <class Step>
void fold(Matrices& matrices, Product how, Step step) {
  const auto [m, n, depth] = dimensions(how.shape);
  for (unsigned index = 0; index < m * n; ++index) {
    for (unsigned k = 0; k < depth; ++k) {
      matrices.c[index] = step(matrices.c[index], matrices.a[index / n * depth + k],
                               matrices.b[index % n * depth + k]);
    }
  }
}

void multiply_integers(Matrices& matrices, Product how) {
  const auto value = [](u64 bits, Element element) {
    return extend(bits, bits_of(element), element == Element::s8 || element == Element::s4);
  };
  for (u64& sum : matrices.c) sum = extend(sum, 32, true);
  fold(matrices, how, [&](u64 sum, u64 a, u64 b) {
    return sum + (how.exclusive_or ? (a ^ b) & 1 : value(a, how.a) * value(b, how.b));
  });
  if (!how.saturates) return;
  for (u64& sum : matrices.c) sum = std::clamp<s64>(static_cast<s64>(sum), INT32_MIN, INT32_MAX);
}

}  // namespace

void multiply(Matrices& matrices, Product how) {
  if (how.d == Element::s32) return multiply_integers(matrices, how);
  if (bits_of(how.a) == 8) return multiply_8_bit_floats(matrices, how);
  if (how.d != Element::f64) return multiply_floats(matrices, how);
  const HostRounding rounding(how.rounding);
  fold(matrices, how, [](u64 sum, u64 a, u64 b) {
    const auto x = from_word<double>(a), y = from_word<double>(b), z = from_word<double>(sum);
    return to_word(with_gpu_nan(std::fma(x, y, z), y, z, x));
  });
}

}  // namespace course::sim::matrix
