#include "device/memory/arrays.hpp"

#include "device/memory/texture_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::device {
namespace {

texture_limits::Size largest_like(const ArrayShape& shape, bool is_mipmapped) {
  namespace limits = texture_limits;
  const bool is_layered = shape.has(ArrayShape::layered);
  const bool is_surface = shape.has(ArrayShape::surface_load_store);
  switch (shape.geometry()) {
    case sim::Geometry::cube:
      return is_layered ? limits::layered_cube : limits::cube;
    case sim::Geometry::volume:
      return shape.depth > std::size_t(limits::volume[2]) && !is_surface ? limits::deep_volume
                                                                         : limits::volume;
    case sim::Geometry::plane:
      if (is_layered) return limits::layered_plane;
      if (shape.has(ArrayShape::texture_gather)) return limits::gathered_plane;
      return is_mipmapped ? limits::mipmapped_plane : limits::plane;
    default:
      if (is_layered) return limits::layered_line;
      if (is_surface) return limits::surface_line;
      return is_mipmapped ? limits::mipmapped_line : limits::line;
  }
}

void check_array_shape(const ArrayShape& shape, bool is_mipmapped) {
  using enum ArrayShape::Flag;
  if (shape.has(sparse) || shape.has(deferred_mapping))
    unsupported("sparse and deferred CUDA arrays");
  require((shape.flags & ~(layered | surface_load_store | cubemap | texture_gather | video)) == 0,
          "The flags are not valid.");
  require(shape.width != 0, "The width is 0.");
  require(!shape.has(layered) || shape.depth != 0,
          "A layered array has its number of layers as the depth of cudaMalloc3DArray's extent.");
  require(shape.has(layered) || shape.height != 0 || shape.depth == 0,
          "It has a depth but no height, which only a layered array may have.");
  require(!shape.has(cubemap) || (shape.width == shape.height && shape.depth != 0 &&
                                  shape.depth % sim::cube_faces == 0),
          "A cubemap is as high as it is wide, and has a depth of 6 for each layer.");
  require(!shape.has(texture_gather) ||
              (shape.geometry() == sim::Geometry::plane && !shape.has(layered)),
          "cudaArrayTextureGather is only for 2D arrays.");
  const auto [width, height, depth] = largest_like(shape, is_mipmapped);
  if (shape.width > std::size_t(width) || shape.height > std::size_t(height) ||
      shape.depth > std::size_t(depth)) {
    fail(Error::invalid_value,
         fmt::format("It asks for {} x {} x {} texels, and the most for such an array is {} x {} x "
                     "{}.",
                     shape.width, shape.height, shape.depth, width, height, depth),
         "An array's width counts texels, not bytes.");
  }
}

}  // namespace

sim::Geometry ArrayShape::geometry() const {
  using enum sim::Geometry;
  if (has(cubemap)) return cube;
  if (height == 0) return line;
  return depth == 0 || has(layered) ? plane : volume;
}

sim::Image Array::image() const {
  const auto at_least_one = [](std::size_t size) {
    return std::uint32_t(std::max<std::size_t>(size, 1));
  };
  return {storage != nullptr ? storage->address : 0, shape.width * shape.format.bytes(),
          at_least_one(shape.width), at_least_one(shape.height), at_least_one(shape.depth)};
}

ArrayHandle Arrays::add(const ArrayShape& shape, bool is_level, const CallSite& site) {
  Array array{shape, nullptr, is_level};
  const sim::Image image = array.image();
  Buffer& buffer = buffers_.allocate(image.pitch * image.height * image.depth,
                                     sim::MemoryKind::array, "cudaMallocArray", site);
  buffer.may_leak = false;  // The program holds the handle, so that is what it can lose.
  array.storage = buffer.allocation;
  array.storage->texels = {shape.format.bytes(), image.width, image.height};
  return by_storage_[array.storage] = arrays_.add(std::make_shared<Array>(array));
}

ArrayHandle Arrays::allocate(const ArrayShape& shape, const CallSite& site) {
  check_array_shape(shape, false);
  return add(shape, false, site);
}

MipmapHandle Arrays::allocate_mipmap(ArrayShape shape, unsigned levels, const CallSite& site) {
  check_array_shape(shape, true);
  const auto mipmap = std::make_shared<Mipmap>();
  const auto halve = [](std::size_t& size) { return size > 1 && (size /= 2) != 0; };
  try {
    for (bool has_shrunk = true; has_shrunk && mipmap->levels.size() < std::max(levels, 1U);) {
      mipmap->levels.push_back(add(shape, true, site));
      has_shrunk = halve(shape.width);
      has_shrunk |= halve(shape.height);
      if (shape.geometry() == sim::Geometry::volume) has_shrunk |= halve(shape.depth);
    }
  } catch (const Failure&) {
    for (const ArrayHandle level : mipmap->levels) release(level, site);
    throw;
  }
  return mipmaps_.add(mipmap);
}

void Arrays::release(ArrayHandle handle, const CallSite& site) {
  sim::Allocation& storage = *arrays_[handle].storage;
  arrays_.remove(handle);
  by_storage_.erase(&storage);
  buffers_.release(storage, site);
}

void Arrays::release(MipmapHandle handle, const CallSite& site) {
  for (const ArrayHandle level : mipmaps_[handle].levels) release(level, site);
  mipmaps_.remove(handle);
}

void Arrays::clear() {
  arrays_.clear();
  mipmaps_.clear();
  by_storage_.clear();
}

ArrayHandle Arrays::stored_in(const sim::Allocation* storage) const {
  const auto found = by_storage_.find(storage);
  return found == by_storage_.end() ? nullptr : found->second;
}

}  // namespace course::device
