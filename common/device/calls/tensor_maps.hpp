/// \file
/// Encodes tensor maps, and refuses what a GPU's driver refuses.
#pragma once

#include "device/calls/api_call.hpp"

#include <cstdint>

namespace course::device {

/// The arguments of cuTensorMapEncodeTiled. Its enums pass as numbers.
struct TiledTensor {
  unsigned type = 0, rank = 0;
  const void* address = nullptr;
  const std::uint64_t *sizes = nullptr, *strides = nullptr;
  const std::uint32_t *box = nullptr, *steps = nullptr;
  unsigned interleave = 0, swizzle = 0, promotion = 0, fill = 0;
};

/// `encoded` is the 128 bytes of a map.
void encode_tensor_map(ApiCall& call, const TiledTensor& tensor, void* encoded);
void replace_tensor_address(ApiCall& call, const void* address, void* encoded);

}  // namespace course::device
