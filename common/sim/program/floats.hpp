/// @file
/// What the search for NaNs and infinities knows about an instruction's floating-point values.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace course::sim {

enum class FloatFormat : std::uint8_t { none, f16, f16x2, bf16, bf16x2, f32, f64 };

/// An operation that can turn finite operands into a NaN or an infinity.
enum class FloatOperation : std::uint8_t {
  none,
  add,
  subtract,
  multiply,
  multiply_add,
  divide,
  reciprocal,
  square_root,
  reciprocal_root,
  power_of_two,
  binary_logarithm,
  convert,
  // The rest stand for a whole function of the math library, and not for one instruction.
  exponential,
  logarithm,
  scaled_logarithm,  ///< Its operand has been multiplied by 2^54.
  other_function,    ///< Its operands are its arguments.
  unknown_function,  ///< Its arguments are not known, and its operands are values inside it.
};

constexpr bool is_library_function(FloatOperation operation) {
  return operation >= FloatOperation::exponential;
}

constexpr bool is_pair(FloatFormat format) {
  return format == FloatFormat::f16x2 || format == FloatFormat::bf16x2;
}

/// The width of one value, which is half of a pair.
constexpr unsigned element_bits(FloatFormat format) {
  return format == FloatFormat::f64 ? 64 : format == FloatFormat::f32 ? 32 : 16;
}

/// The exponent field of one value. It is all ones in a NaN or an infinity.
constexpr std::uint64_t exponent_mask(FloatFormat format) {
  if (format == FloatFormat::f64) return 0x7ff0000000000000;
  if (format == FloatFormat::f32) return 0x7f800000;
  return format == FloatFormat::f16 || format == FloatFormat::f16x2 ? 0x7c00 : 0x7f80;
}

/// Whether the lowest value in `bits` is a NaN or an infinity.
constexpr bool is_non_finite(std::uint64_t bits, FloatFormat format) {
  return (~bits & exponent_mask(format)) == 0;
}

/// Like is_non_finite(), but it looks at both halves of a pair.
constexpr bool has_non_finite(std::uint64_t bits, FloatFormat format) {
  return is_non_finite(bits, format) || (is_pair(format) && is_non_finite(bits >> 16, format));
}

/// The lowest value in `bits`.
inline double float_value(std::uint64_t bits, FloatFormat format) {
  if (format == FloatFormat::f64) return std::bit_cast<double>(bits);
  const auto word = static_cast<std::uint32_t>(bits);
  if (format == FloatFormat::f32) return std::bit_cast<float>(word);
  if (format == FloatFormat::bf16 || format == FloatFormat::bf16x2)
    return std::bit_cast<float>(word << 16);
  const std::uint32_t widened = (word & 0x8000) << 16 | (word & 0x7fff) << 13;
  return is_non_finite(bits, format) ? std::bit_cast<float>(widened | 0x7f800000)
                                     : std::bit_cast<float>(widened) * 0x1p112;
}

}  // namespace course::sim
