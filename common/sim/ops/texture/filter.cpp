#include "sim/ops/texture/filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/ops/arithmetic/float_format.hpp"
#include "sim/ops/texture/taps.hpp"

namespace course::sim {
namespace {

using arithmetic::f16_format;
using arithmetic::f32_format;

std::int32_t integer_of(TexelFormat format, std::uint32_t bits) {
  const unsigned spare = 32 - 8 * format.channel_bytes;
  return format.kind == TexelFormat::Kind::signed_integer
             ? static_cast<std::int32_t>(bits << spare) >> spare
             : static_cast<std::int32_t>(bits << spare >> spare);
}

unsigned magnitude_bits(TexelFormat format) {
  return 8 * format.channel_bytes - (format.kind == TexelFormat::Kind::signed_integer ? 1 : 0);
}

std::uint32_t normalized_bits(std::int32_t value, unsigned magnitude) {
  return std::bit_cast<std::uint32_t>(
      std::max(static_cast<float>(value) / static_cast<float>((1 << magnitude) - 1), -1.0F));
}

std::uint32_t half_to_float_bits(std::uint32_t bits) {
  return std::bit_cast<std::uint32_t>(arithmetic::from_f16(bits));
}

/// Integers are blended exactly, and then rounded to a normalized integer of 16 bits.
std::uint32_t blend_integers(TexelFormat format, std::span<const WeightedChannel> taps) {
  std::int32_t sum = 0;
  for (const auto [bits, weight] : taps) sum += integer_of(format, bits) * weight;
  const auto rounded = [](std::int32_t value) { return (value + whole_weight / 2) >> weight_bits; };
  if (format.channel_bytes == 2) return normalized_bits(rounded(sum), magnitude_bits(format));
  if (format.kind == TexelFormat::Kind::unsigned_integer)
    return normalized_bits(rounded(sum * 257), 16);
  // This is how the hardware comes close to multiplying by 32767 / (127 * 256).
  return normalized_bits(sum + ((sum + (sum >> 12) * 16 + 64) >> 7), 15);
}

/// The filter has no floating-point adder. A pass shifts its significands to the largest exponent
/// among them, with four guard bits, and blends them as integers. The passes are then added in an
/// accumulator whose exponent is a multiple of four.
template <const arithmetic::Format& format>
class FloatBlend {
 public:
  void add_pass(std::span<const WeightedChannel> taps) {
    int largest = 1;
    for (const auto [bits, weight] : taps)
      largest = std::max(largest, weight != 0 ? exponent_of(bits) : 0);
    std::int64_t sum = 0;
    for (const auto [bits, weight] : taps) {
      if (weight == 0) continue;
      const bool negative = (bits & format.sign()) != 0;
      all_negative_ = all_negative_ && negative;
      if ((bits & format.nan()) >= format.infinity()) {
        non_finite_ =
            format.is_nan(bits) || (non_finite_ != 0 && non_finite_ != bits) ? format.nan() : bits;
      }
      const int shift = std::min(largest - std::max(exponent_of(bits), 1), 63);
      const std::int64_t aligned = significand_of(bits) << guard_bits >> shift;
      sum += (negative ? -aligned : aligned) * weight;
    }
    const int exponent = largest & ~3, common = std::max(exponent, exponent_);
    sum_ = (sum_ >> std::min(common - exponent_, 63)) +
           (sum << (largest - exponent) >> std::min(common - exponent, 63));
    exponent_ = common;
  }

  /// The sum, rounded to the format with ties away from zero.
  [[nodiscard]] std::uint32_t result() const {
    if (non_finite_ != 0) return non_finite_;
    const std::uint32_t sign = sum_ < 0 || (sum_ == 0 && all_negative_) ? format.sign() : 0;
    if (sum_ == 0) return sign;
    const auto magnitude = static_cast<std::uint64_t>(std::abs(sum_));
    constexpr int extra_bits = guard_bits + weight_bits;
    int exponent =
        exponent_ - extra_bits + static_cast<int>(std::bit_width(magnitude)) - 1 - fraction_bits;
    if (keeps_subnormals) exponent = std::max(exponent, 1);
    const int dropped = exponent - exponent_ + extra_bits;
    const std::uint64_t significand =
        dropped > 0 ? ((magnitude >> (dropped - 1)) + 1) >> 1 : magnitude << -dropped;
    // The significand's leading bit, and any carry from the rounding, add to the exponent.
    const std::int64_t bits =
        (std::int64_t{exponent - 1} << fraction_bits) + static_cast<std::int64_t>(significand);
    return sign |
           (keeps_subnormals || bits >= 1 << fraction_bits ? static_cast<std::uint32_t>(bits) : 0);
  }

 private:
  static constexpr int guard_bits = 4, fraction_bits = format.fraction_bits;
  static constexpr bool keeps_subnormals = format.width() == 16;

  static int exponent_of(std::uint32_t bits) {
    return static_cast<int>((bits & format.nan()) >> fraction_bits);
  }
  static std::int64_t significand_of(std::uint32_t bits) {
    const std::int64_t fraction = bits & ((1 << fraction_bits) - 1);
    if (exponent_of(bits) != 0) return fraction | 1 << fraction_bits;
    return keeps_subnormals ? fraction : 0;
  }

  std::int64_t sum_ = 0;
  int exponent_ = 0;
  std::uint32_t non_finite_ = 0;
  bool all_negative_ = true;
};

template <const arithmetic::Format& format>
std::uint32_t blend_floats(std::span<const WeightedChannel> taps, unsigned in_pass) {
  FloatBlend<format> blend;
  for (; !taps.empty(); taps = taps.subspan(in_pass)) blend.add_pass(taps.first(in_pass));
  return blend.result();
}

}  // namespace

std::uint32_t border_bits(const Texture& texture, unsigned channel) {
  const TexelFormat format = texture.format;
  const float color = texture.sampler.border_color[channel];
  const auto bits = std::bit_cast<std::uint32_t>(color);
  if (format.channel_bytes == 4 || !texture.gives_floats()) return bits;
  if (!format.is_integer()) {
    if (std::isnan(color))
      return (bits >> 16 & f16_format.sign()) | (bits >> 13 & f16_format.nan()) | 0x7e00;
    return f16_format.round(color, arithmetic::Rounding::zero);
  }
  if (std::isnan(color) || (color < 0 && format.kind == TexelFormat::Kind::unsigned_integer))
    return 0;
  // The colour is cut to four more bits than a channel has, and ties then go towards zero.
  const unsigned magnitude = magnitude_bits(format), kept = magnitude + 4;
  const auto cut = static_cast<std::int64_t>(
      std::ldexp(std::min(std::abs(color), 1.0F), static_cast<int>(kept)));
  const std::int64_t value = (cut * ((1 << magnitude) - 1) + (1 << (kept - 1)) - 1) >> kept;
  return static_cast<std::uint32_t>(color < 0 ? -value : value);
}

std::uint32_t convert_channel(const Texture& texture, std::uint32_t bits) {
  const TexelFormat format = texture.format;
  if (format.channel_bytes == 4) return bits;
  if (!format.is_integer()) return half_to_float_bits(bits);
  const std::int32_t value = integer_of(format, bits);
  return texture.sampler.normalized_values ? normalized_bits(value, magnitude_bits(format)) : value;
}

std::uint32_t blend_channel(TexelFormat format, std::span<const WeightedChannel> taps,
                            unsigned in_pass) {
  if (format.is_integer()) return blend_integers(format, taps);
  if (format.channel_bytes == 2) return half_to_float_bits(blend_floats<f16_format>(taps, in_pass));
  return blend_floats<f32_format>(taps, in_pass);
}

}  // namespace course::sim
