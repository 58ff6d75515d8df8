// Texture and surface objects.
#include "device/calls/textures.hpp"
#include "driver/api/call.hpp"
#include "driver/api/texels.hpp"

#include <algorithm>

using namespace course;
using namespace course::device;
using namespace course::driver;

namespace {

Resource resource_of(const CUDA_RESOURCE_DESC& given) {
  const auto& linear = given.res.linear;
  const auto& rows = given.res.pitch2D;
  switch (given.resType) {
    case CU_RESOURCE_TYPE_ARRAY:
      return given.res.array.hArray;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      return given.res.mipmap.hMipmappedArray;
    case CU_RESOURCE_TYPE_LINEAR:
      return LinearTexels{linear.devPtr, texel_format(linear.format, linear.numChannels),
                          linear.sizeInBytes};
    case CU_RESOURCE_TYPE_PITCH2D:
      return PitchedTexels{rows.devPtr, texel_format(rows.format, rows.numChannels), rows.width,
                           rows.height, rows.pitchInBytes};
  }
  fail(Error::invalid_value, "resType is not a CUresourcetype.");
}

CUDA_RESOURCE_DESC resource_description(ObjectHandle object) {
  const Resource& resource = the_device().texture_objects[object].resource;
  CUDA_RESOURCE_DESC described{.resType = CUresourcetype(resource.index())};
  if (const auto* linear = std::get_if<LinearTexels>(&resource)) {
    described.res.linear = {linear->start, array_format(linear->format), linear->format.channels,
                            linear->bytes};
  } else if (const auto* rows = std::get_if<PitchedTexels>(&resource)) {
    const auto& [start, format, width, height, pitch] = *rows;
    described.res.pitch2D = {start, array_format(format), format.channels, width, height, pitch};
  } else if (const auto* array = std::get_if<ArrayHandle>(&resource)) {
    described.res.array = {*array};
  } else {
    described.res.mipmap = {std::get<MipmapHandle>(resource)};
  }
  return described;
}

sim::TexelFormat format_of(const Resource& resource) {
  const Arrays& arrays = the_device().arrays;
  if (const auto* linear = std::get_if<LinearTexels>(&resource)) return linear->format;
  if (const auto* rows = std::get_if<PitchedTexels>(&resource)) return rows->format;
  if (const auto* array = std::get_if<ArrayHandle>(&resource)) return arrays[*array].shape.format;
  return arrays[arrays[std::get<MipmapHandle>(resource)].levels.front()].shape.format;
}

bool blends(CUfilter_mode mode) {
  require(unsigned(mode) <= CU_TR_FILTER_MODE_LINEAR,
          "A filter mode is not valid. Start from a description of zeros.");
  return mode == CU_TR_FILTER_MODE_LINEAR;
}

/// Unlike the runtime, the driver reads small integers as floats unless a flag says otherwise.
sim::Sampler sampler_of(const CUDA_TEXTURE_DESC& given, sim::TexelFormat format) {
  const auto has = [&](unsigned flag) { return (given.flags & flag) != 0; };
  sim::Sampler sampler{.border_color = std::to_array(given.borderColor),
                       .normalized_coordinates = has(CU_TRSF_NORMALIZED_COORDINATES),
                       .normalized_values = format.is_integer() && format.channel_bytes < 4 &&
                                            !has(CU_TRSF_READ_AS_INTEGER),
                       .blends_texels = blends(given.filterMode),
                       .blends_levels = blends(given.mipmapFilterMode),
                       .seamless = has(CU_TRSF_SEAMLESS_CUBEMAP),
                       .srgb = has(CU_TRSF_SRGB),
                       .exact_trilinear = has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
                       .level_bias = given.mipmapLevelBias,
                       .lowest_level = given.minMipmapLevelClamp,
                       .highest_level = given.maxMipmapLevelClamp,
                       .max_anisotropy = given.maxAnisotropy};
  if (sampler.blends_texels && format.is_integer() && !sampler.normalized_values)
    unsupported("a linear filter over texels that are read as integers");
  std::ranges::transform(given.addressMode, sampler.address_modes.begin(),
                         [](unsigned mode) { return sim::AddressMode(std::min(mode, 0xffU)); });
  return sampler;
}

}  // namespace

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* description,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
  return api(__func__, [&] {
    CUtexObject& result = pointee(texture);
    const Resource texels = resource_of(pointee(resource));
    if (view != nullptr) unsupported("resource views of textures");
    result = create_texture(this_call(), texels,
                            sampler_of(pointee(description), format_of(texels)), texture);
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return api(__func__, [&] {
    CUsurfObject& result = pointee(surface);
    result = create_surface(this_call(), resource_of(pointee(resource)), surface);
  });
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
  return api(__func__, [&] { destroy_object(this_call(), texture); });
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
  return api(__func__, [&] { destroy_object(this_call(), surface); });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return api(__func__, [&] { pointee(resource) = resource_description(texture); });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return api(__func__, [&] { pointee(resource) = resource_description(surface); });
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* texels, CUarray_format format,
                                            unsigned channels, CUdevice device) {
  return device_api(__func__, [&] {
    require_device(device);
    pointee(texels) = max_linear_texels(texel_format(format, channels));
  });
}
