#include "sim/ops/texture/axis.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace course::sim {
namespace {

/// A longer axis keeps more bits of a normalized coordinate.
int coordinate_bits(std::uint32_t texels, bool is_depth) {
  const auto index_bits = static_cast<int>(std::bit_width(texels - 1));
  return std::clamp(index_bits + weight_bits + (is_depth ? 2 : 0), 21, 23);
}

/// A NaN and a subnormal count as 0.
double usable(float coordinate) {
  return std::abs(coordinate) >= std::numeric_limits<float>::min() ? coordinate : 0;
}

}  // namespace

Axis::Axis(std::uint32_t texels, AddressMode mode, bool normalized, bool is_depth)
    : size_(static_cast<std::int32_t>(texels)),
      mode_(normalized || mode == AddressMode::border ? mode : AddressMode::clamp),
      normalized_(normalized),
      steps_(1 << coordinate_bits(texels, is_depth)) {}

void Axis::to_fixed_point(const Lanes<float>& coordinates, double rounding,
                          Lanes<std::int32_t>& fixed) const {
  const double steps = steps_, end = size_ * whole_weight, step = end / steps;
  const auto convert = [&](auto scale) {
    // Everything more than a texel outside is alike.
    constexpr double margin = 2 * whole_weight;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const double scaled = scale(usable(coordinates[lane]));
      const double raised = scaled > -margin ? scaled : -margin;
      const double bounded = raised < end * 2 + margin ? raised : end * 2 + margin;
      fixed[lane] = static_cast<std::int32_t>(std::floor(bounded + rounding));
    }
  };
  if (!normalized_) {
    convert([](double value) { return value * whole_weight; });
  } else if (mode_ == AddressMode::clamp || mode_ == AddressMode::border) {
    convert([=](double value) { return std::floor(value * steps) * step; });
  } else {
    // Both wrap and mirror repeat after two widths. An infinity counts as 0.
    convert([=](double value) {
      const double finite = std::abs(value) < 0x1p128 ? value : 0;
      return (std::floor(finite * steps) - std::floor(finite / 2) * 2 * steps) * step;
    });
  }
}

void Axis::apply_address_mode(Lanes<std::int32_t>& texels) const {
  const std::int32_t size = size_;
  if (mode_ == AddressMode::clamp) {
    for (std::int32_t& texel : texels) texel = std::min(std::max(texel, 0), size - 1);
  } else if (mode_ == AddressMode::border) {
    for (std::int32_t& texel : texels) texel = texel >= 0 && texel < size ? texel : -1;
  } else {
    const bool mirrors = mode_ == AddressMode::mirror;
    for (std::int32_t& texel : texels) {
      texel += texel < 0 ? 2 * size : texel >= 2 * size ? -2 * size : 0;
      texel = texel < size ? texel : mirrors ? 2 * size - 1 - texel : texel - size;
    }
  }
}

void Axis::straddle(const Lanes<float>& coordinates, Between& between) const {
  Lanes<std::int32_t> fixed;
  to_fixed_point(coordinates, 0.5, fixed);
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::int32_t from_first_centre = fixed[lane] - whole_weight / 2;
    between.texels[0][lane] = from_first_centre >> weight_bits;
    between.texels[1][lane] = between.texels[0][lane] + 1;
    between.fraction[lane] = from_first_centre & (whole_weight - 1);
  }
}

void Axis::locate(const Lanes<float>& coordinates, bool blends, Between& between) const {
  auto& [first, second] = between.texels;
  if (!blends) {
    to_fixed_point(coordinates, 0, first);
    for (std::int32_t& texel : first) texel >>= weight_bits;
    return apply_address_mode(first);
  }
  straddle(coordinates, between);
  apply_address_mode(first);
  apply_address_mode(second);
  // Clamping moves the coordinate itself, to the centre of the outermost texel.
  for (unsigned lane = 0; mode_ == AddressMode::clamp && lane < warp_size; ++lane)
    between.fraction[lane] = first[lane] != second[lane] ? between.fraction[lane] : 0;
}

}  // namespace course::sim
