// The arithmetic of wgmma. Each of its sums is a single step of the tensor cores.

#include <algorithm>
#include <cstring>

#include "sim/ops/matrix/dot_product.hpp"
#include "sim/ops/matrix/tensor_core.hpp"
#include "sim/program/verify.hpp"

namespace course::sim::matrix {
namespace {

template <class T>
T element_of(const Line& line, unsigned k) {
  T value;
  std::memcpy(&value, &line[k * sizeof value], sizeof value);
  return value;
}

/// Whether the numbers are finite, and are 0 or have an exponent of at most `limit` in size.
bool are_within(const Split& numbers, int limit) {
  const Ints in_range = (numbers.exponents <= limit) & (numbers.exponents >= -limit);
  const Ints fine = (numbers.significands * 0 == 0) & (in_range | (numbers.significands == 0));
  return is_zero(reinterpret_cast<U32x8>(~fine));
}

Floats values_of(const Split& numbers) {
  return numbers.significands * powers_of_two(greater_of(numbers.exponents, Ints{} - 126));
}

/// A row of A in `Count` pieces, or a piece of each of the `Count` rows of B.
template <unsigned Count>
struct Factors {
  void set(unsigned index, U32x8 bits, Element type) {
    constexpr int moderate = 30;
    splits[index] = split(type == Element::tf32 ? bits >> 13 : bits, format_of_element(type));
    are_moderate = are_moderate && are_within(splits[index], moderate);
    values[index] = values_of(splits[index]);
  }

  std::array<Split, Count> splits;
  std::array<Floats, Count> values;
  bool are_moderate = true;  ///< Their products, however they are aligned, are normal floats.
};

/// `even + odd` as floats, rounded toward zero. With `to_odd`, the last bit says whether any were
/// dropped, so that rounding again to fewer bits is still right.
[[gnu::always_inline]] inline Floats cut_sums(Ints even, Ints odd, bool to_odd) {
  using Doubles [[gnu::vector_size(8 * piece)]] = double;
  using Longs [[gnu::vector_size(8 * piece)]] = u64;
  constexpr u64 dropped = (u64{1} << 29) - 1;
  auto bits = reinterpret_cast<Longs>(__builtin_convertvector(even, Doubles) +
                                      __builtin_convertvector(odd, Doubles));
  if (to_odd) bits |= (bits & dropped) + dropped;
  return __builtin_convertvector(reinterpret_cast<Doubles>(bits & ~dropped), Floats);
}

constexpr int moderate_sum = 70;

/// The fast path of accumulate(), for moderate numbers. Their products are exact in floats, so one
/// multiplication aligns each.
template <unsigned Depth>
[[gnu::always_inline]] inline U32x8 accumulate_moderate(const Factors<Depth / piece>& a,
                                                        const Factors<Depth>& b, const Split& old,
                                                        bool to_f16_sums, Precision precision) {
  Ints top = greater_of(old.exponents, Ints{} - moderate_sum);
#pragma GCC unroll 32
  for (unsigned k = 0; k < Depth; ++k)
    top = greater_of(top, a.splits[k / piece].exponents[k % piece] + b.splits[k].exponents);
  const Floats scale = powers_of_two(precision.of_terms - top);
  std::array<Ints, 2> totals{__builtin_convertvector(values_of(old) * scale, Ints)};
#pragma GCC unroll 32
  for (unsigned k = 0; k < Depth; ++k) {
    totals[k % 2] +=
        __builtin_convertvector(a.values[k / piece][k % piece] * b.values[k] * scale, Ints);
  }
  const Floats sums =
      cut_sums(totals[0], totals[1], to_f16_sums) * powers_of_two(top - precision.of_terms);
  if (!to_f16_sums) return reinterpret_cast<U32x8>(sums) & ~0U << (23 - precision.of_result);
  U32x8 halves{};
  for (unsigned column = 0; column < piece; ++column) halves[column] = to_f16(sums[column]);
  return halves == static_cast<u32>(f16_format.sign()) ? 0 : halves;
}

/// `Bits` holds one element of A or B.
template <class Bits>
void multiply_wide_floats(WideMatrices& matrices, Product how) {
  constexpr unsigned depth = sizeof(Line) / sizeof(Bits);
  constexpr Precision precision = sizeof(Bits) == 1 ? short_precision : full_precision;
  const bool in_f16 = how.d == Element::f16;
  const auto gather = [](auto element) {
    return U32x8{element(0), element(1), element(2), element(3),
                 element(4), element(5), element(6), element(7)};
  };

  std::array<Factors<depth / piece>, WideMatrices::m> a;
  for (unsigned row = 0; row < a.size(); ++row) {
    for (unsigned k = 0; k < depth; k += piece) {
      const auto bits = [&](unsigned index) {
        return element_of<Bits>(matrices.a[row], k + index);
      };
      a[row].set(k / piece, gather(bits), how.a);
    }
  }
  for (unsigned first = 0; first < matrices.n; first += piece) {
    Factors<depth> b;
    for (unsigned k = 0; k < depth; ++k) {
      const auto bits = [&](unsigned index) {
        return element_of<Bits>(matrices.b[first + index], k);
      };
      b.set(k, gather(bits), how.b);
    }
    for (unsigned row = 0; row < a.size(); ++row) {
      const U32x8 old_bits = load_u32x8(&matrices.c[row][first]);
      const Split old = in_f16 ? split(old_bits, f16_format) : split(old_bits, f32_format);
      const auto in_general = [&] {
        return accumulate(a[row].splits.data(), b.splits.data(), 0, depth, Split(old),
                          format_of_element(how.d), precision);
      };
      const U32x8 sums = a[row].are_moderate && b.are_moderate && are_within(old, moderate_sum)
                             ? accumulate_moderate<depth>(a[row], b, old, in_f16, precision)
                             : in_general();
      if constexpr (verifies_fast_paths)
        verify(is_zero(sums ^ in_general()), "moderate numbers give the sums that any others do");
      store_u32x8(&matrices.c[row][first], sums);
    }
  }
}

/// `dot(row, column)` gives the sum of the products of a row of A and a column of B.
template <class Dot>
void add_dot_products(WideMatrices& matrices, bool saturates, Dot dot) {
  for (unsigned row = 0; row < WideMatrices::m; ++row) {
    for (unsigned column = 0; column < matrices.n; ++column) {
      u32& sum = matrices.c[row][column];
      const s64 total = s64{static_cast<s32>(sum)} + dot(row, column);
      sum = static_cast<u32>(saturates ? std::clamp<s64>(total, INT32_MIN, INT32_MAX) : total);
    }
  }
}

void multiply_wide_bytes(WideMatrices& matrices, Product how) {
  using Widened = std::array<s16, sizeof(Line)>;
  const auto widen = [](const Line& line, Element type) {
    Widened values;
    for (unsigned k = 0; k < values.size(); ++k)
      values[k] = type == Element::s8 ? s16{element_of<s8>(line, k)} : s16{element_of<u8>(line, k)};
    return values;
  };
  std::array<Widened, WideMatrices::m> a;
  std::array<Widened, WideMatrices::max_n> b;
  for (unsigned row = 0; row < a.size(); ++row) a[row] = widen(matrices.a[row], how.a);
  for (unsigned column = 0; column < matrices.n; ++column)
    b[column] = widen(matrices.b[column], how.b);
  add_dot_products(matrices, how.saturates, [&](unsigned row, unsigned column) {
    s32 sum = 0;
    for (unsigned k = 0; k < sizeof(Line); ++k) sum += a[row][k] * b[column][k];
    return sum;
  });
}

void multiply_wide_bits(WideMatrices& matrices) {
  add_dot_products(matrices, false, [&](unsigned row, unsigned column) {
    s32 sum = 0;
    for (unsigned k = 0; k < sizeof(Line) / sizeof(u64); ++k)
      sum += std::popcount(element_of<u64>(matrices.a[row], k) &
                           element_of<u64>(matrices.b[column], k));
    return sum;
  });
}

}  // namespace

void multiply(WideMatrices& matrices, Product how) {
  if (how.a == Element::b1) return multiply_wide_bits(matrices);
  if (how.d == Element::s32) return multiply_wide_bytes(matrices, how);
  if (bits_of(how.a) == 8) return multiply_wide_floats<u8>(matrices, how);
  if (bits_of(how.a) == 16) return multiply_wide_floats<u16>(matrices, how);
  multiply_wide_floats<u32>(matrices, how);
}

}  // namespace course::sim::matrix
