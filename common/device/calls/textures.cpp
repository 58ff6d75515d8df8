#include "device/calls/textures.hpp"

#include "device/memory/texture_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::device {
namespace {

void check_texture_start(sim::Address start) {
  if (start == 0) fail(Cause::pointer, "devPtr is null.", "Allocate the memory first.");
  if (const std::size_t skew = start % texture_limits::start_alignment; skew != 0) {
    fail(Error::invalid_value,
         fmt::format("devPtr is {} bytes past a multiple of {}.", skew,
                     texture_limits::start_alignment),
         "Give the start of the buffer, and add the offset to the coordinates in the kernel.");
  }
}

sim::Texture texture_over(ApiCall& call, ArrayHandle handle) {
  const Array& array = call.device.arrays[handle];
  return {.geometry = array.shape.geometry(),
          .layered = array.shape.has(ArrayShape::layered),
          .format = array.shape.format,
          .levels = {array.image()}};
}

sim::Texture texture_over(ApiCall& call, MipmapHandle handle) {
  const std::vector<ArrayHandle>& levels = call.device.arrays[handle].levels;
  sim::Texture texture = texture_over(call, levels.front());
  for (const ArrayHandle level : std::span(levels).subspan(1))
    texture.levels.push_back(call.device.arrays[level].image());
  return texture;
}

// CUDA does not hold these two to the size of their buffer, so a fetch is what can overrun it.
sim::Texture texture_over(ApiCall&, const LinearTexels& linear) {
  check_texture_start(linear.start);
  const std::size_t texels = linear.bytes / linear.format.bytes();
  if (texels > max_linear_texels(linear.format)) {
    fail(Error::invalid_value, fmt::format("sizeInBytes makes {} texels, and the most is {}.",
                                           texels, max_linear_texels(linear.format)));
  }
  return {.geometry = sim::Geometry::buffer,
          .format = linear.format,
          .levels = {{linear.start, linear.bytes, std::uint32_t(texels)}}};
}

sim::Texture texture_over(ApiCall& call, const PitchedTexels& rows) {
  check_texture_start(rows.start);
  if (rows.pitch % texture_limits::pitch_alignment != 0) {
    fail(Error::invalid_value,
         fmt::format("The pitch is {}, which is not a multiple of {}.", rows.pitch,
                     texture_limits::pitch_alignment),
         "Allocate the rows with cudaMallocPitch, and pass the pitch that it gives.");
  }
  const auto [width, height, pitch] = texture_limits::pitched;
  if (rows.width > std::size_t(width) || rows.height > std::size_t(height) ||
      rows.pitch > std::size_t(pitch)) {
    fail(Error::invalid_value,
         fmt::format("It is {} x {} with a pitch of {}, and the most is {} x {} with one of {}.",
                     rows.width, rows.height, rows.pitch, width, height, pitch));
  }
  if (rows.height > 1 && rows.width * rows.format.bytes() > rows.pitch) {
    call.device.report.note({model::DiagnosticKind::api_misuse,
                             "the texture's rows overlap",
                             {call.site.location()},
                             fmt::format("A row of {} texels has {} bytes, and the pitch is {}.",
                                         rows.width, rows.width * rows.format.bytes(), rows.pitch),
                             "The width counts texels, and the pitch counts bytes."});
  }
  return {
      .geometry = sim::Geometry::plane,
      .format = rows.format,
      .levels = {{rows.start, rows.pitch, std::uint32_t(rows.width), std::uint32_t(rows.height)}}};
}

void check_read_mode(sim::TexelFormat format, const sim::Sampler& sampler) {
  const bool can_normalize = format.is_integer() && format.channel_bytes < 4;
  if (sampler.blends_texels && format.is_integer() &&
      !(sampler.normalized_values && can_normalize)) {
    fail(Error::invalid_filter_setting, "A linear filter needs texels that are read as floats.",
         can_normalize ? "Set readMode to cudaReadModeNormalizedFloat, and fetch floats."
                       : "Store the texels as floats, or use cudaFilterModePoint.");
  }
  if (sampler.normalized_values && !can_normalize) {
    fail(Error::invalid_norm_setting, "Only integers of 8 and 16 bits can be normalized.",
         "Set readMode to cudaReadModeElementType.");
  }
  if (sampler.srgb && sampler.normalized_values && format.channel_bytes == 1 &&
      format.kind == sim::TexelFormat::Kind::unsigned_integer)
    unsupported("sRGB textures");
}

/// The sampler as it takes effect on this texture.
sim::Sampler sampler_for(const sim::Texture& texture, sim::Sampler sampler, bool is_mipmapped) {
  using enum sim::Geometry;
  check_read_mode(texture.format, sampler);
  require(!sampler.seamless || texture.geometry == cube, "seamlessCubemap is only for a cubemap.");
  const std::size_t axes = texture.geometry == volume ? 3 : texture.geometry >= plane ? 2 : 1;
  for (std::size_t axis = 0; axis < sampler.address_modes.size(); ++axis) {
    if (sampler.address_modes[axis] <= sim::AddressMode::border) continue;
    require(axis >= axes, "An address mode is not valid. Start from a description of zeros.");
    sampler.address_modes[axis] = sim::AddressMode::clamp;
  }
  sampler.normalized_coordinates |= is_mipmapped || texture.geometry == cube;
  return sampler;
}

ObjectHandle add_object(ApiCall& call, sim::Texture texture, const Resource& resource,
                        const sim::Sampler& as_given, const void* variable) {
  const HandleOrigin origin =
      texture.is_surface
          ? HandleOrigin{"Surface object", variable, call.site, "cudaDestroySurfaceObject"}
          : HandleOrigin{"Texture object", variable, call.site, "cudaDestroyTextureObject"};
  const ObjectHandle handle =
      call.device.texture_objects.add(std::move(texture), resource, as_given, call.site);
  call.device.leaks.used(handle_of(resource));
  call.created(pointer_to(handle), origin);
  return handle;
}

/// A GPU gives no error for these, and may destroy a later object that has got the same number.
void report_bad_destroy(ApiCall& call, ObjectHandle handle) {
  const sim::Allocation* object = call.device.memory.find(handle);
  if (object == nullptr || object->texture == nullptr) {
    if (call.device.report.damage.any_call) return;
    return call.report_mistake({sim::FindingKind::invalid_pointer,
                                fmt::format("{} is given a value that is not an object", call.name),
                                {},
                                fmt::format("It is {:#x}. A GPU gives no error.", handle),
                                "Start the variable at 0, which is safe to destroy."},
                               false);
  }
  const sim::Location destroyed = object->freed_at();
  call.report_mistake({sim::FindingKind::use_after_free,
                       fmt::format("a {} is destroyed a second time", object->name),
                       {destroyed},
                       fmt::format("It was already destroyed{}. A GPU gives no error, and may "
                                   "destroy a later object in its place.",
                                   at(destroyed)),
                       "Destroy each object once, and then set its variable to 0."},
                      false);
}

}  // namespace

ObjectHandle create_texture(ApiCall& call, const Resource& resource, const sim::Sampler& sampler,
                            const void* variable) {
  call.device.streams.forbid_unsafe_call();
  sim::Texture texture =
      std::visit([&](const auto& texels) { return texture_over(call, texels); }, resource);
  texture.sampler = sampler_for(texture, sampler, std::holds_alternative<MipmapHandle>(resource));
  return add_object(call, std::move(texture), resource, sampler, variable);
}

ObjectHandle create_surface(ApiCall& call, const Resource& resource, const void* variable) {
  call.device.streams.forbid_unsafe_call();
  const auto* array = std::get_if<ArrayHandle>(&resource);
  require(array != nullptr, "A surface needs a CUDA array, or one level of a mipmapped array.");
  sim::Texture surface = texture_over(call, *array);
  surface.is_surface = true;
  if (!call.device.arrays[*array].shape.has(ArrayShape::surface_load_store)) {
    call.device.report.note({model::DiagnosticKind::api_misuse,
                             "a surface is created over an array that was not allocated for one",
                             {call.site.location()},
                             "CUDA forbids that, though it works here.",
                             "Allocate the array with the flag cudaArraySurfaceLoadStore."});
  }
  return add_object(call, std::move(surface), resource, {}, variable);
}

void destroy_object(ApiCall& call, ObjectHandle handle) {
  Device& device = call.device;
  device.streams.forbid_unsafe_call();
  if (handle == 0) return;
  if (!device.texture_objects.live().contains(handle)) return report_bad_destroy(call, handle);
  device.texture_objects.remove(handle, call.site);
  call.destroyed(pointer_to(handle));
  device.queue.run_ahead(false);
  // A kernel that waits for the host cannot run yet, so the object then outlasts this call.
  if (std::ranges::all_of(device.queue.unfinished(), [](const auto& entry) {
        return entry.second->done() || !std::holds_alternative<KernelTask>(entry.second->task);
      }))
    device.texture_objects.release_removed();
}

std::size_t max_linear_texels(sim::TexelFormat format) {
  return (std::size_t{1} << 32) / std::max(format.bytes(), 4U);
}

}  // namespace course::device
