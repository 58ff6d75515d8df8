/// @file
/// The values of a fetch: how channels are converted and blended, bit for bit as a GPU does it.
#pragma once

#include <cstdint>
#include <span>

#include "sim/ops/texture/taps.hpp"

namespace course::sim {

/// One channel of one texel for each lane: as it lies in memory, or as the fetch gives it.
using Channel = Lanes<std::uint32_t>;

/// One channel of the border's colour, as it would lie in memory.
std::uint32_t border_bits(const Texture& texture, unsigned channel);

/// What a fetch that blends nothing gives.
Channel convert_channel(const Texture& texture, const Channel& texels);

/// The floats that a filter gives. Each tap has one of `texels`, and they come in passes of
/// `in_pass`.
Channel blend_channel(TexelFormat format, std::span<const Channel> texels,
                      std::span<const Tap> taps, unsigned in_pass);

}  // namespace course::sim
