#include "driver/api/texels.hpp"

#include "device/base/failure.hpp"

#include <algorithm>

namespace course::driver {
namespace {

using enum sim::TexelFormat::Kind;

struct Channel {
  CUarray_format format;
  sim::TexelFormat::Kind kind;
  std::uint8_t bytes;
};

constexpr Channel known_channels[] = {{CU_AD_FORMAT_UNSIGNED_INT8, unsigned_integer, 1},
                                      {CU_AD_FORMAT_UNSIGNED_INT16, unsigned_integer, 2},
                                      {CU_AD_FORMAT_UNSIGNED_INT32, unsigned_integer, 4},
                                      {CU_AD_FORMAT_SIGNED_INT8, signed_integer, 1},
                                      {CU_AD_FORMAT_SIGNED_INT16, signed_integer, 2},
                                      {CU_AD_FORMAT_SIGNED_INT32, signed_integer, 4},
                                      {CU_AD_FORMAT_HALF, floating, 2},
                                      {CU_AD_FORMAT_FLOAT, floating, 4}};

}  // namespace

sim::TexelFormat texel_format(CUarray_format format, unsigned channels) {
  if (format > CU_AD_FORMAT_FLOAT && format <= CU_AD_FORMAT_SNORM_INT16X4)
    device::unsupported("video, compressed and pre-normalized channel formats");
  const Channel* const channel = std::ranges::find(known_channels, format, &Channel::format);
  device::require(channel != std::end(known_channels), "The format is not a CUarray_format.");
  device::require(channels == 1 || channels == 2 || channels == 4,
                  "A texel has 1, 2 or 4 channels.");
  return {channel->kind, channel->bytes, std::uint8_t(channels)};
}

CUarray_format array_format(sim::TexelFormat texel) {
  return std::ranges::find_if(known_channels,
                              [&](const Channel& channel) {
                                return channel.kind == texel.kind &&
                                       channel.bytes == texel.channel_bytes;
                              })
      ->format;
}

}  // namespace course::driver
