#include "sim/ops/arithmetic/float_format.hpp"

#include <algorithm>
#include <array>
#include <cfenv>

namespace course::sim::arithmetic {

std::optional<Rounding> take_rounding(Decoder& decoder) {
  const auto index = decoder.take_one_of({"rn", "rz", "rm", "rp"});
  return index ? std::optional{static_cast<Rounding>(*index)} : std::nullopt;
}

HostRounding::HostRounding(Rounding rounding) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(modes.at(static_cast<unsigned>(rounding)));
}

HostRounding::~HostRounding() { std::fesetround(FE_TONEAREST); }

const Format& format_of(Type type) {
  if (type == Type::f16 || type == Type::f16x2) return f16_format;
  if (type == Type::bf16 || type == Type::bf16x2) return bf16_format;
  return type == Type::f64 ? f64_format : f32_format;
}

double Format::value(u64 bits) const {
  const u64 magnitude = bits & nan();
  double size = std::numeric_limits<double>::infinity();
  if (is_nan(bits)) {
    size = std::numeric_limits<double>::quiet_NaN();
  } else if (magnitude <= largest()) {
    const int exponent = static_cast<int>(magnitude >> fraction_bits);
    const u64 significand = magnitude % smallest_normal() + (exponent > 0 ? smallest_normal() : 0);
    size = std::ldexp(static_cast<double>(significand),
                      std::max(exponent, 1) - bias() - static_cast<int>(fraction_bits));
  }
  return (bits & sign()) != 0 ? -size : size;
}

u64 Format::round(double number, Rounding rounding) const {
  if (std::isnan(number)) return nan();
  if (std::isinf(number)) return (number < 0 ? sign() : 0) | infinity();
  int exponent = 0;
  const double fraction = std::frexp(std::abs(number), &exponent);
  return round(std::signbit(number), static_cast<u64>(fraction * 0x1p53), exponent - 53, rounding);
}

u64 Format::round(bool negative, u64 significand, int exponent, Rounding rounding) const {
  const u64 sign_bit = negative ? sign() : 0;
  if (significand == 0) return sign_bit;
  const int leading = exponent + static_cast<int>(std::bit_width(significand)) - 1;
  const int binade = std::max(leading, 1 - bias());

  // The value in units of the last place, with 64 fraction bits. Anything smaller is a sticky bit.
  const int shift = 64 + exponent - (binade - static_cast<int>(fraction_bits));
  const u128 scaled = shift >= 0 ? u128{significand} << shift : 1;
  const auto kept = static_cast<u64>(scaled >> 64);
  const auto rest = static_cast<u64>(scaled);

  constexpr u64 half = u64{1} << 63;
  const bool outward = rounding == (negative ? Rounding::down : Rounding::up);
  const bool nearest = rounding == Rounding::nearest_even || rounding == Rounding::nearest_away;
  const bool tie_goes_up = rounding == Rounding::nearest_away || kept % 2 == 1;
  const bool up = nearest ? rest > half || (rest == half && tie_goes_up) : outward && rest != 0;

  const u64 magnitude = (binade + bias() - 1) * smallest_normal() + kept + up;
  if (magnitude <= largest()) return sign_bit | magnitude;
  return sign_bit | (nearest || outward ? infinity() : largest());
}

}  // namespace course::sim::arithmetic
