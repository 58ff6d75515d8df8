/// @file
/// From a fetch's coordinates to its taps: the texels that it blends, and their weights.
///
/// docs/textures.md has the rules, and tests/textures holds them to a GPU.
#pragma once

#include <array>
#include <cstdint>

#include "sim/ops/texture/axis.hpp"
#include "sim/shadow/texture_facts.hpp"

namespace course::sim {

/// Four texels in each of two slices of two levels.
inline constexpr unsigned max_taps = 16;

struct FetchOperands {
  Lanes<float> x, y, z;  ///< For a fetch by index, these are the bits of integers.
  Lanes<std::uint32_t> layer;
  Lanes<float> level;
};

/// One texel for each lane.
struct Tap {
  /// The address of a texel that lies in the border.
  static constexpr Address border = 0;
  /// The weight of a texel that takes no part, and is not read. One whose weight is only rounded
  /// to 0 does take part: it passes on a NaN or an infinity.
  static constexpr std::int32_t unused = -1;

  Lanes<Address> addresses;
  Lanes<std::int32_t> weights;  ///< Those that a lane uses add up to `whole_weight`.
};

/// The taps come in passes, one for each slice of each level. A pass is one texel, or a square of
/// four with x counting first.
struct Taps {
  std::array<Tap, max_taps> taps;
  unsigned count = 0, in_pass = 1;
};

void find_taps(const Texture& texture, TextureAccess access, FetchOperands& operands,
               LaneMask lanes, Taps& taps);

}  // namespace course::sim
