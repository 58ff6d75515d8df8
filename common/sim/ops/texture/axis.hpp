/// @file
/// From a warp's coordinates along one axis to the texels there, in the hardware's fixed point.
#pragma once

#include <array>
#include <cstdint>

#include "sim/program/lanes.hpp"
#include "sim/texture.hpp"

namespace course::sim {

/// Weights, and positions between texels and between levels, count in 256ths.
inline constexpr int weight_bits = 8, whole_weight = 1 << weight_bits;

/// Each lane is between two texels, `fraction` of the way to the second. With no filter it is at
/// the first. A texel in the border has the index -1.
struct Between {
  std::array<Lanes<std::int32_t>, 2> texels;
  Lanes<std::int32_t> fraction;
};

/// One axis of one level, with the sampler's rules for it. Any bits are safe as a coordinate.
class Axis {
 public:
  Axis(std::uint32_t texels, AddressMode mode, bool normalized, bool is_depth);

  void locate(const Lanes<float>& coordinates, bool blends, Between& between) const;
  /// As locate() with a filter, but a texel can be one step outside the texture.
  void straddle(const Lanes<float>& coordinates, Between& between) const;

 private:
  /// In 256ths of a texel, after adding `rounding` of one.
  void to_fixed_point(const Lanes<float>& coordinates, double rounding,
                      Lanes<std::int32_t>& fixed) const;
  void apply_address_mode(Lanes<std::int32_t>& texels) const;

  std::int32_t size_;
  AddressMode mode_;
  bool normalized_;
  double steps_;  ///< A normalized coordinate is rounded down to a multiple of 1 over this.
};

}  // namespace course::sim
