/// @file
/// The values of a fetch: how channels are converted and blended, bit for bit as a GPU does it.
#pragma once

#include <cstdint>
#include <span>

#include "sim/texture.hpp"

namespace course::sim {

/// One channel of one tap, as it lies in memory.
struct WeightedChannel {
  std::uint32_t bits = 0;
  std::int32_t weight = 0;
};

/// One channel of the border's colour, as it would lie in memory.
std::uint32_t border_bits(const Texture& texture, unsigned channel);

/// What a fetch that blends nothing gives for a channel.
std::uint32_t convert_channel(const Texture& texture, std::uint32_t bits);

/// The float that a filter gives. The taps come in passes of `in_pass`.
std::uint32_t blend_channel(TexelFormat format, std::span<const WeightedChannel> taps,
                            unsigned in_pass);

}  // namespace course::sim
