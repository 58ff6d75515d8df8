#include "sim/ops/matrix/tensor_core.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/ops/matrix/dot_product.hpp"

namespace course::sim::matrix {
namespace {

constexpr unsigned max_depth = 32;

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
      u64* const in_c = &matrices.c[row * n + first];
      U32x8 sums{};
      for (unsigned column = 0; column < piece; ++column)
        sums[column] = static_cast<u32>(in_c[column]);
      for (unsigned k = 0; k < depth; k += step) {
        sums = accumulate(a[row].data(), b.data(), k, k + step,
                          split(sums, format_of_element(k == 0 ? how.c : how.d)),
                          format_of_element(how.d), full_precision);
      }
      for (unsigned column = 0; column < piece; ++column) in_c[column] = sums[column];
    }
  }
}

/// These shapes are a single step of the tensor cores, as a wgmma is, and can take its fast path.
bool is_like_wgmma(Product how) {
  const auto [m, n, depth] = dimensions(how.shape);
  return bits_of(how.a) == 16 && m == WideMatrices::m && depth == 16 && how.c == how.d;
}

void multiply_like_wgmma(Matrices& matrices, Product how) {
  const auto narrowed = [](const u64* words) {
    std::array<u16, 16> line{};
    std::copy_n(words, line.size(), line.begin());
    return std::bit_cast<Line>(line);
  };
  WideMatrices wide;
  const unsigned n = wide.n = dimensions(how.shape).n;
  for (unsigned column = 0; column < n; ++column)
    wide.b[column] = narrowed(&matrices.b[16 * column]);
  for (unsigned row = 0; row < WideMatrices::m; ++row) {
    wide.a[row] = narrowed(&matrices.a[16 * row]);
    std::copy_n(&matrices.c[row * n], n, wide.c[row].begin());
  }
  multiply(wide, how);
  for (unsigned row = 0; row < WideMatrices::m; ++row)
    std::copy_n(wide.c[row].begin(), n, &matrices.c[row * n]);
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
  if (is_like_wgmma(how)) return multiply_like_wgmma(matrices, how);
  if (how.d != Element::f64) return multiply_floats(matrices, how);
  const HostRounding rounding(how.rounding);
  fold(matrices, how, [](u64 sum, u64 a, u64 b) {
    const auto x = from_word<double>(a), y = from_word<double>(b), z = from_word<double>(sum);
    return to_word(with_gpu_nan(std::fma(x, y, z), y, z, x));
  });
}

}  // namespace course::sim::matrix
