/// @file
/// The GPU's floating-point formats: their values, their NaNs, and rounding to them.
#pragma once

#include <cmath>
#include <limits>
#include <optional>

#include "sim/ops/arithmetic/lanewise.hpp"

namespace course::sim::arithmetic {

/// In the order of .rn, .rz, .rm, .rp and .rna.
enum class Rounding : u8 { nearest_even, zero, down, up, nearest_away };

std::optional<Rounding> take_rounding(Decoder& decoder);

/// While it lives, the host's own arithmetic rounds this way. The compiler does not know that, so
/// the operands must be read from memory after it is made, and the results stored before it ends.
class HostRounding {
 public:
  explicit HostRounding(Rounding rounding);
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding();
};

struct Format {
  unsigned exponent_bits = 0, fraction_bits = 0;
  /// Without it, the largest exponent holds numbers too, and only all ones is a NaN.
  bool has_infinity = true;

  [[nodiscard]] constexpr unsigned width() const { return 1 + exponent_bits + fraction_bits; }
  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] constexpr u64 sign() const { return u64{1} << (width() - 1); }
  [[nodiscard]] constexpr u64 smallest_normal() const { return u64{1} << fraction_bits; }
  [[nodiscard]] constexpr u64 one() const { return bias() * smallest_normal(); }
  /// The NaN that arithmetic gives, in every format but f64.
  [[nodiscard]] constexpr u64 nan() const { return sign() - 1; }
  [[nodiscard]] constexpr u64 infinity() const {
    return has_infinity ? sign() - smallest_normal() : nan();
  }
  [[nodiscard]] constexpr u64 largest() const { return infinity() - 1; }

  [[nodiscard]] constexpr bool is_nan(u64 bits) const {
    return (bits & nan()) > largest() + (has_infinity ? 1 : 0);
  }
  /// A subnormal becomes a zero of the same sign.
  [[nodiscard]] constexpr u64 flush(u64 bits) const {
    return (bits & nan()) < smallest_normal() ? bits & sign() : bits;
  }

  /// Bits above the format's width are ignored.
  [[nodiscard]] double value(u64 bits) const;
  [[nodiscard]] u64 round(double number, Rounding rounding = Rounding::nearest_even) const;
  /// Rounds `significand` times two to the power of `exponent`.
  [[nodiscard]] u64 round(bool negative, u64 significand, int exponent, Rounding rounding) const;
};

inline constexpr Format e4m3_format{4, 3, false}, e5m2_format{5, 2}, f16_format{5, 10},
    bf16_format{8, 7}, tf32_format{8, 10}, f32_format{8, 23}, f64_format{11, 52};

/// The format of a type, or of one element if the type is a pair.
const Format& format_of(Type type);

inline constexpr u64 f64_quiet_bit = u64{1} << 51;

/// Single precision has one NaN.
inline float canonical(float value) {
  return std::bit_cast<float>(std::isnan(value) ? u32{f32_format.nan()}
                                                : std::bit_cast<u32>(value));
}

inline double quieted(double nan) {
  return std::bit_cast<double>(std::bit_cast<u64>(nan) | f64_quiet_bit);
}

/// The GPU's NaN in place of the host's. Double precision passes on the first NaN of `operands`.
template <class T, class... Operands>
T with_gpu_nan(T result, [[maybe_unused]] Operands... operands) {
  if constexpr (std::is_same_v<T, float>) {
    return canonical(result);
  } else {
    double nan = -std::numeric_limits<double>::infinity();
    ((nan = std::isnan(operands) && !std::isnan(nan) ? operands : nan), ...);
    return std::isnan(result) ? quieted(nan) : result;
  }
}

/// `flag ? a : b` for a flag that all lanes share. A branch on one would keep a loop from becoming
/// vector code.
template <class T>
T blend(u8 flag, T a, T b) {
  const Word<T> mask = Word<T>{0} - flag;
  return from_word<T>((to_word(a) & mask) | (to_word(b) & ~mask));
}

/// A value below `least` becomes a zero of the same sign.
template <class T>
T flush_if(u8 ftz, T value, T least = std::numeric_limits<T>::min()) {
  return std::abs(value) < blend(ftz, least, T{0}) ? std::copysign(T{0}, value) : value;
}

/// Into [0, 1]. A NaN becomes 0.
template <class T>
T saturate(T value) {
  return value > 0 ? (value < 1 ? value : 1) : 0;
}

// The common conversions, written without branches so that they become vector code.

inline float from_bf16(u16 bits) { return std::bit_cast<float>(u32{bits} << 16); }

inline float from_f16(u16 bits) {
  const u32 magnitude = (bits & 0x7fffU) << 13;
  const float subnormal = static_cast<float>(static_cast<s32>(magnitude)) * 0x1p-37F;
  const u32 normal = magnitude + ((magnitude >= 31U << 23 ? 224U : 112U) << 23);
  return std::bit_cast<float>((bits & 0x8000U) << 16 |
                              (magnitude < 1U << 23 ? std::bit_cast<u32>(subnormal) : normal));
}

/// Shifts right, rounding to nearest even.
constexpr u32 round_off(u32 bits, unsigned count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

inline u32 to_bf16(float value) {
  return std::isnan(value) ? u32{bf16_format.nan()} : round_off(std::bit_cast<u32>(value), 16);
}

inline u32 to_f16(float value) {
  const float size = std::abs(value);
  // Floats just above a half are spaced as f16's subnormals are, so the addition does the rounding.
  const u32 subnormal = std::bit_cast<u32>(size + 0.5F) - std::bit_cast<u32>(0.5F);
  const u32 normal = round_off(std::bit_cast<u32>(size) - (112U << 23), 13);
  const u32 finite = size < 0x1p-14F ? subnormal : normal;
  const u32 magnitude = size < 0x1p16F ? finite : u32{f16_format.infinity()};
  return std::isnan(value) ? u32{f16_format.nan()}
                           : magnitude | (std::bit_cast<u32>(value) >> 16 & 0x8000);
}

}  // namespace course::sim::arithmetic
