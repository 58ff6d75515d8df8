#include "sim/ops/texture/filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/ops/arithmetic/float_format.hpp"

namespace course::sim {
namespace {

using arithmetic::f16_format;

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

template <class Convert>
Channel map_channel(const Channel& from, Convert convert) {
  Channel to;
  for (unsigned lane = 0; lane < warp_size; ++lane) to[lane] = convert(from[lane]);
  return to;
}

/// Integers are blended exactly, and then rounded to a normalized integer of 16 bits.
Channel blend_integers(TexelFormat format, std::span<const Channel> texels,
                       std::span<const Tap> taps) {
  Channel sums{};
  for (std::size_t tap = 0; tap < taps.size(); ++tap) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      sums[lane] += integer_of(format, texels[tap][lane]) * std::max(taps[tap].weights[lane], 0);
  }
  const bool is_signed = format.kind == TexelFormat::Kind::signed_integer;
  if (is_signed && format.channel_bytes == 1) {
    // This is how the hardware comes close to multiplying by 32767 / (127 * 256).
    return map_channel(sums, [](std::int32_t sum) {
      return normalized_bits(sum + ((sum + (sum >> 12) * 16 + 64) >> 7), 15);
    });
  }
  const std::int32_t widening = format.channel_bytes == 1 ? 257 : 1;
  const unsigned magnitude = is_signed ? 15 : 16;
  return map_channel(sums, [=](std::int32_t sum) {
    return normalized_bits((sum * widening + whole_weight / 2) >> weight_bits, magnitude);
  });
}

double two_to_the(std::int32_t exponent) {
  return std::bit_cast<double>(std::int64_t{exponent + 1023} << 52);
}

/// The filter has no floating-point adder. A pass cuts its texels to integers, in units of four
/// guard bits below the last place of the largest, and blends those. The passes are then added in
/// an accumulator whose exponent moves in steps of four. A double holds each of these exactly.
template <const arithmetic::Format& format>
class FloatBlend {
 public:
  FloatBlend() {
    exponents_.fill(least_exponent - 1);
    signs_.fill(~0U);
  }

  /// The texels are floats, which for a texture of halves have been widened.
  void add_pass(std::span<const Channel> texels, std::span<const Tap> taps) {
    Lanes<std::int32_t> largest;
    largest.fill(least_exponent);
    for (std::size_t tap = 0; tap < taps.size(); ++tap) {
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const std::int32_t exponent = exponent_of(texels[tap][lane]);
        largest[lane] =
            std::max(largest[lane], taps[tap].weights[lane] > 0 ? exponent : least_exponent);
      }
    }
    Lanes<double> sums{};
    for (std::size_t tap = 0; tap < taps.size(); ++tap) {
      const Lanes<float> values = set_specials_aside(texels[tap], taps[tap]);
      for (unsigned lane = 0; lane < warp_size; ++lane)
        sums[lane] += std::trunc(values[lane] * two_to_the(kept_bits - largest[lane])) *
                      taps[tap].weights[lane];
    }
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const std::int32_t common = std::max(exponents_[lane], ((largest[lane] - 1) & ~3) + 1);
      sums_[lane] = std::floor(sums_[lane] * two_to_the(exponents_[lane] - common)) +
                    std::floor(sums[lane] * two_to_the(largest[lane] - common));
      exponents_[lane] = common;
    }
  }

  /// The sums, rounded to the format with ties away from zero.
  [[nodiscard]] Channel result() const {
    Lanes<float> rounded;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const double size =
          std::abs(sums_[lane]) * two_to_the(exponents_[lane] - kept_bits - weight_bits);
      const auto exponent =
          static_cast<std::int32_t>(std::bit_cast<std::int64_t>(size) >> 52) - 1023;
      const std::int32_t last_place =
          std::max(exponent, least_exponent - (is_half ? 0 : 1)) - fraction_bits;
      const double value =
          std::floor(size * two_to_the(-last_place) + 0.5) * two_to_the(last_place);
      rounded[lane] = static_cast<float>(std::copysign(value < 0x1p-126 ? 0 : value, sums_[lane]));
    }
    Channel bits;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const float special = specials_[lane];
      const std::uint32_t finite =
          std::bit_cast<std::uint32_t>(rounded[lane]) | (signs_[lane] & 1U << 31);
      bits[lane] = special == 0          ? finite
                   : std::isnan(special) ? nan_bits
                                         : std::bit_cast<std::uint32_t>(special);
    }
    return bits;
  }

 private:
  static constexpr bool is_half = format.width() == 16;
  static constexpr int fraction_bits = format.fraction_bits, kept_bits = fraction_bits + 4;
  static constexpr std::int32_t least_exponent = 1 - format.bias();
  static constexpr std::uint32_t nan_bits = is_half ? 0x7fffe000 : 0x7fffffff;

  static std::int32_t exponent_of(std::uint32_t bits) {
    return static_cast<std::int32_t>(bits >> 23 & 0xff) - 127;
  }

  /// Gives the tap's values, with 0 for those that are unused, subnormal floats or not finite.
  Lanes<float> set_specials_aside(const Channel& texels, const Tap& tap) {
    Lanes<float> values;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const bool is_used = tap.weights[lane] != Tap::unused;
      const std::uint32_t texel = texels[lane], bits = is_used ? texel : 0;
      const std::int32_t exponent = exponent_of(bits);
      values[lane] = std::bit_cast<float>(exponent > -127 && exponent < 128 ? bits : 0);
      specials_[lane] += std::bit_cast<float>(exponent == 128 ? bits : 0);
      signs_[lane] &= is_used ? texel : ~0U;
    }
    return values;
  }

  Lanes<double> sums_{};
  Lanes<std::int32_t> exponents_;
  Lanes<float> specials_{};  ///< The sum of the NaNs and infinities.
  Channel signs_;            ///< A 0 is negative if all texels are.
};

template <const arithmetic::Format& format>
Channel blend_floats(std::span<const Channel> texels, std::span<const Tap> taps, unsigned in_pass) {
  FloatBlend<format> blend;
  for (std::size_t first = 0; first < taps.size(); first += in_pass)
    blend.add_pass(texels.subspan(first, in_pass), taps.subspan(first, in_pass));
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

Channel convert_channel(const Texture& texture, const Channel& texels) {
  const TexelFormat format = texture.format;
  if (format.channel_bytes == 4) return texels;
  if (!format.is_integer()) return map_channel(texels, half_to_float_bits);
  const Channel integers =
      map_channel(texels, [=](std::uint32_t bits) { return integer_of(format, bits); });
  if (!texture.sampler.normalized_values) return integers;
  return map_channel(integers, [magnitude = magnitude_bits(format)](std::int32_t value) {
    return normalized_bits(value, magnitude);
  });
}

Channel blend_channel(TexelFormat format, std::span<const Channel> texels,
                      std::span<const Tap> taps, unsigned in_pass) {
  if (format.is_integer()) return blend_integers(format, texels, taps);
  if (format.channel_bytes == 4) return blend_floats<arithmetic::f32_format>(texels, taps, in_pass);
  std::array<Channel, max_taps> widened;
  for (std::size_t tap = 0; tap < taps.size(); ++tap)
    widened[tap] = map_channel(texels[tap], half_to_float_bits);
  return blend_floats<f16_format>(widened, taps, in_pass);
}

}  // namespace course::sim
