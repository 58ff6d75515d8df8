#include "cudart/api/array_arguments.hpp"

#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"

#include <algorithm>

namespace course::cudart {

using namespace device;

namespace {

/// 0 for a side that is no array.
std::size_t texel_bytes_of(cudaArray_const_t array) {
  return array != nullptr ? the_device().arrays[array_handle(array)].shape.format.bytes() : 0;
}

/// A product that overflows becomes one that fits nowhere.
std::size_t in_bytes(std::size_t texels, std::size_t texel_bytes) {
  constexpr std::size_t too_many = std::size_t{1} << 48;
  return std::min(texels, too_many) * texel_bytes;
}

/// Beside an array, the x of a pointer counts texels too, although the manual says bytes.
PitchedPointer side_of_array_copy(cudaArray_const_t array, const cudaPitchedPtr& pointer,
                                  cudaPos position, const Extent& extent, std::size_t texel_bytes) {
  position.x = in_bytes(position.x, texel_bytes);
  if (array != nullptr) {
    require(pointer.ptr == nullptr,
            "One side has both an array and a pointer. Start from parameters of zeros.");
    return box_in_array(this_call(), array_handle(array), {position.x, position.y, position.z},
                        extent);
  }
  if (extent.height * extent.depth > 1 && extent.width > pointer.pitch) {
    fail(Error::invalid_value, "A row is wider than the pitch.",
         "The pitch counts bytes. Beside an array, the extent's width counts texels.");
  }
  return checked_box(pointer, position, {extent.width, extent.height, extent.depth});
}

}  // namespace

sim::TexelFormat texel_format(const cudaChannelFormatDesc& channels) {
  const auto [x, y, z, w, kind] = channels;
  if (kind >= cudaChannelFormatKindNV12 && kind <= cudaChannelFormatKindUnsignedNormalized1010102)
    unsupported("video, compressed and pre-normalized channel formats");
  const int count = y == 0 ? 1 : z == 0 ? 2 : 4;
  const bool is_width = x == 16 || x == 32 || (x == 8 && kind != cudaChannelFormatKindFloat);
  if (unsigned(kind) > cudaChannelFormatKindFloat || !is_width || y != (count > 1 ? x : 0) ||
      z != (count > 2 ? x : 0) || w != z) {
    fail(Error::invalid_channel_descriptor,
         "No texture has the channels that the descriptor gives.",
         "A texel is 1, 2 or 4 equal channels: integers of 8, 16 or 32 bits, halves or floats. Use "
         "cudaCreateChannelDesc<T>(), with float4 for three floats and int2 for a double.");
  }
  return {sim::TexelFormat::Kind(kind), std::uint8_t(x / 8), std::uint8_t(count)};
}

cudaChannelFormatDesc channels_of(sim::TexelFormat format) {
  const auto bits = [&](int channel) {
    return channel < format.channels ? 8 * format.channel_bytes : 0;
  };
  return {bits(0), bits(1), bits(2), bits(3), cudaChannelFormatKind(format.kind)};
}

CopyTask array_copy_task(const cudaMemcpy3DParms& parameters) {
  const auto& [from_array, from_position, from, to_array, to_position, to, size, kind] = parameters;
  this_call().writes_data = true;
  const std::size_t from_texel = texel_bytes_of(from_array), to_texel = texel_bytes_of(to_array);
  require(from_texel == to_texel || from_texel == 0 || to_texel == 0,
          "The texels of the two arrays differ in size.");
  require(from_array == nullptr || (kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice),
          "The direction says that the source is on the host, but it is an array.");
  const std::size_t texel = std::max(from_texel, to_texel);
  const Extent extent{in_bytes(size.width, texel), size.height, size.depth};
  // The runtime does not look at what the direction says of an array that is the destination.
  auto direction = CopyKind(kind);
  if (to_array != nullptr && kind == cudaMemcpyHostToHost) direction = CopyKind::host_to_device;
  if (to_array != nullptr && kind == cudaMemcpyDeviceToHost) direction = CopyKind::device_to_device;
  const PitchedPointer source = side_of_array_copy(from_array, from, from_position, extent, texel);
  return device::copy_task(this_call(),
                           side_of_array_copy(to_array, to, to_position, extent, texel), source,
                           extent, direction);
}

void name_arrays(const CopyTask& copy, cudaMemcpy3DParms& parameters) {
  const auto name = [&](const Region& region, cudaArray_t& array, cudaPos& position,
                        cudaPitchedPtr& pointer) {
    const ArrayHandle handle = the_device().arrays.stored_in(region.allocation);
    if (handle == nullptr) return;
    const auto [texel_bytes, width, height] = region.allocation->texels;
    const std::size_t first = (region.address - region.allocation->address) / texel_bytes;
    array = reinterpret_cast<cudaArray_t>(handle);
    position = {first % width, first / width % height, first / width / height};
    pointer = {};
    parameters.extent.width = copy.extent.width / texel_bytes;
  };
  name(copy.from, parameters.srcArray, parameters.srcPos, parameters.srcPtr);
  name(copy.to, parameters.dstArray, parameters.dstPos, parameters.dstPtr);
}

}  // namespace course::cudart
