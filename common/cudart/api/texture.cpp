// Texture and surface objects.
#include "cudart/api/array_arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/textures.hpp"

#include <algorithm>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

Resource resource_of(const cudaResourceDesc& given) {
  const auto& linear = given.res.linear;
  const auto& rows = given.res.pitch2D;
  switch (given.resType) {
    case cudaResourceTypeArray:
      return array_handle(given.res.array.array);
    case cudaResourceTypeMipmappedArray:
      return mipmap_handle(given.res.mipmap.mipmap);
    case cudaResourceTypeLinear:
      return LinearTexels{address_of(linear.devPtr), texel_format(linear.desc), linear.sizeInBytes};
    case cudaResourceTypePitch2D:
      return PitchedTexels{address_of(rows.devPtr), texel_format(rows.desc), rows.width,
                           rows.height, rows.pitchInBytes};
  }
  fail(Error::invalid_value, "resType is not a cudaResourceType.");
}

cudaResourceDesc resource_description(ObjectHandle object) {
  const Resource& resource = the_device().texture_objects[object].resource;
  void* const handle = const_cast<void*>(handle_of(resource));
  cudaResourceDesc described{.resType = cudaResourceType(resource.index())};
  if (const auto* linear = std::get_if<LinearTexels>(&resource)) {
    described.res.linear = {handle, channels_of(linear->format), linear->bytes};
  } else if (const auto* rows = std::get_if<PitchedTexels>(&resource)) {
    described.res.pitch2D = {handle, channels_of(rows->format), rows->width, rows->height,
                             rows->pitch};
  } else if (std::holds_alternative<ArrayHandle>(resource)) {
    described.res.array = {static_cast<cudaArray_t>(handle)};
  } else {
    described.res.mipmap = {static_cast<cudaMipmappedArray_t>(handle)};
  }
  return described;
}

bool is_linear_filter(cudaTextureFilterMode mode) {
  require(unsigned(mode) <= cudaFilterModeLinear,
          "A filter mode is not valid. Start from a description of zeros.");
  return mode == cudaFilterModeLinear;
}

sim::Sampler sampler_of(const cudaTextureDesc& given) {
  sim::Sampler sampler{.border_color = std::to_array(given.borderColor),
                       .normalized_coordinates = given.normalizedCoords != 0,
                       .normalized_values = given.readMode == cudaReadModeNormalizedFloat,
                       .blends_texels = is_linear_filter(given.filterMode),
                       .blends_levels = is_linear_filter(given.mipmapFilterMode),
                       .seamless = given.seamlessCubemap != 0,
                       .srgb = given.sRGB != 0,
                       .exact_trilinear = given.disableTrilinearOptimization != 0,
                       .level_bias = given.mipmapLevelBias,
                       .lowest_level = given.minMipmapLevelClamp,
                       .highest_level = given.maxMipmapLevelClamp,
                       .max_anisotropy = given.maxAnisotropy};
  std::ranges::transform(given.addressMode, sampler.address_modes.begin(),
                         [](unsigned mode) { return sim::AddressMode(std::min(mode, 0xffU)); });
  return sampler;
}

cudaTextureDesc texture_description(const sim::Sampler& sampler) {
  cudaTextureDesc described{.filterMode = cudaTextureFilterMode(sampler.blends_texels),
                            .readMode = cudaTextureReadMode(sampler.normalized_values),
                            .sRGB = sampler.srgb,
                            .normalizedCoords = sampler.normalized_coordinates,
                            .maxAnisotropy = sampler.max_anisotropy,
                            .mipmapFilterMode = cudaTextureFilterMode(sampler.blends_levels),
                            .mipmapLevelBias = sampler.level_bias,
                            .minMipmapLevelClamp = sampler.lowest_level,
                            .maxMipmapLevelClamp = sampler.highest_level,
                            .disableTrilinearOptimization = sampler.exact_trilinear,
                            .seamlessCubemap = sampler.seamless};
  std::ranges::copy(sampler.border_color, described.borderColor);
  std::ranges::transform(sampler.address_modes, described.addressMode,
                         [](sim::AddressMode mode) { return cudaTextureAddressMode(mode); });
  return described;
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* description,
                                    const cudaResourceViewDesc* view) {
  return api(__func__, [&] {
    pointee(texture);
    const Resource texels = resource_of(pointee(resource));
    require(description != nullptr, "The texture's description is null.",
            Error::invalid_resource_handle);
    if (view != nullptr) unsupported("resource views of textures");
    *texture = create_texture(this_call(), texels, sampler_of(*description), texture);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return api(__func__, [&] {
    pointee(surface);
    *surface = create_surface(this_call(), resource_of(pointee(resource)), surface);
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return api(__func__, [&] { destroy_object(this_call(), texture); });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return api(__func__, [&] { destroy_object(this_call(), surface); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return api(__func__, [&] { pointee(resource) = resource_description(texture); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return api(__func__, [&] { pointee(resource) = resource_description(surface); });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* description,
                                            cudaTextureObject_t texture) {
  return api(__func__, [&] {
    pointee(description) = texture_description(the_device().texture_objects[texture].sampler);
  });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view,
                                                 cudaTextureObject_t texture) {
  return api(__func__, [&] {
    the_device().texture_objects[texture];  // throws unless it is an object
    pointee(view) = {};
  });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels,
                                                 const cudaChannelFormatDesc* channels,
                                                 int device) {
  const auto body = [&] {
    require_device(device);
    pointee(texels) = max_linear_texels(texel_format(pointee(channels)));
  };
  return api(__func__, body, Needs::gpu);
}
