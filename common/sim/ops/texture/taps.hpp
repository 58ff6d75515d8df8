/// @file
/// From a fetch's coordinates to its taps: the texels that it blends, and their weights.
///
/// The hardware works in fixed point. docs/textures.md has the rules, and tests/textures holds them
/// to a GPU.
#pragma once

#include <array>
#include <cstdint>

#include "sim/program/lanes.hpp"
#include "sim/shadow/texture_facts.hpp"

namespace course::sim {

/// Weights, and positions between texels and between levels, count in 256ths.
inline constexpr int weight_bits = 8, whole_weight = 1 << weight_bits;

/// Four texels in each of two slices of two levels.
inline constexpr unsigned max_taps = 16;

/// The operands of a warp's fetches, as the bits of floats or of integers.
struct FetchOperands {
  const std::uint32_t *x = nullptr, *y = nullptr, *z = nullptr, *layer = nullptr, *level = nullptr;
};

/// One texel for each lane.
struct Tap {
  /// The address of a tap that lies in the border.
  static constexpr Address border = 0;

  Lanes<Address> addresses;
  /// A lane's weights add up to `whole_weight`. A tap whose weight is 0 is not read.
  Lanes<std::int32_t> weights;
};

/// The taps come in passes, one for each slice of each level. A pass is one texel, or a square of
/// four with x counting first.
struct Taps {
  std::array<Tap, max_taps> taps;
  unsigned count = 0, in_pass = 1;
};

void find_taps(const Texture& texture, TextureAccess access, const FetchOperands& operands,
               LaneMask lanes, Taps& taps);

}  // namespace course::sim
