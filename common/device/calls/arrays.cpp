#include "device/calls/arrays.hpp"

#include <fmt/format.h>

namespace course::device {
namespace {

bool fits_on_axis(std::size_t start, std::size_t size, std::size_t limit) {
  return start <= limit && size <= limit - start;
}

template <class Handle>
void wait_and_release(ApiCall& call, Handle handle) {
  call.block_on(call.device.queue.unwaited());
  call.device.arrays.release(handle, call.site);
  call.destroyed(handle);
}

}  // namespace

ArrayHandle allocate_array(ApiCall& call, const ArrayShape& shape, const void* variable) {
  call.device.streams.forbid_unsafe_call();
  const ArrayHandle handle = call.device.arrays.allocate(shape, call.site);
  call.entry().bytes = call.device.arrays[handle].storage->bytes;
  call.created(handle, {"Array", variable, call.site, "cudaFreeArray"});
  return handle;
}

MipmapHandle allocate_mipmap(ApiCall& call, const ArrayShape& shape, unsigned levels,
                             const void* variable) {
  call.device.streams.forbid_unsafe_call();
  const MipmapHandle handle = call.device.arrays.allocate_mipmap(shape, levels, call.site);
  call.created(handle, {"Mipmapped array", variable, call.site, "cudaFreeMipmappedArray"});
  return handle;
}

ArrayHandle mipmap_level(ApiCall& call, MipmapHandle handle, unsigned level) {
  call.device.leaks.used(handle);
  const std::vector<ArrayHandle>& levels = call.device.arrays[handle].levels;
  if (level >= levels.size()) {
    fail(Error::invalid_value,
         fmt::format("It asks for level {}, and the last is {}.", level, levels.size() - 1));
  }
  return levels[level];
}

void free_array(ApiCall& call, ArrayHandle handle) {
  call.device.streams.forbid_unsafe_call();
  if (handle != nullptr && !call.device.arrays[handle].is_level) wait_and_release(call, handle);
}

void free_mipmap(ApiCall& call, MipmapHandle handle) {
  call.device.streams.forbid_unsafe_call();
  if (handle != nullptr) wait_and_release(call, handle);
}

PitchedPointer box_in_array(ApiCall& call, ArrayHandle handle, const ArrayPosition& start,
                            const Extent& extent) {
  call.writes_data = true;
  call.device.leaks.used(handle);
  const Array& array = call.device.arrays[handle];
  const sim::Image image = array.image();
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return {};
  if (!fits_on_axis(start.byte, extent.width, image.pitch) ||
      !fits_on_axis(start.row, extent.height, image.height) ||
      !fits_on_axis(start.slice, extent.depth, image.depth)) {
    fail(
        Cause::size,
        fmt::format("In bytes, rows and slices, the copy is {} x {} x {} from ({}, {}, {}), and "
                    "{} is {} x {} x {}. Nothing was done.",
                    extent.width, extent.height, extent.depth, start.byte, start.row, start.slice,
                    describe(*array.storage), image.pitch, image.height, image.depth),
        call.api.is_driver
            ? "A copy takes an array's width and offset in bytes, and its descriptor in texels."
            : "The 2D copies take an array's width and offset in bytes. cudaMemcpy3D takes them in "
              "texels, as cudaMallocArray does.");
  }
  const std::size_t offset = (start.slice * image.height + start.row) * image.pitch + start.byte;
  return {pointer_to(image.address + offset), image.pitch, image.height};
}

PitchedPointer run_in_array(ApiCall& call, ArrayHandle handle, const ArrayPosition& start,
                            std::size_t bytes) {
  const PitchedPointer first = box_in_array(call, handle, start, {bytes != 0 ? 1U : 0U});
  const std::size_t room = (first.rows_per_slice - start.row) * first.pitch - start.byte;
  if (bytes != 0 && bytes > room) {
    fail(Cause::size,
         fmt::format("It copies {} bytes, and from where it starts there are {} in the rows of {}. "
                     "Nothing was done.",
                     bytes, room, describe(*call.device.arrays[handle].storage)),
         "Check the size, which counts bytes. Only cudaMemcpy3D reaches further slices or layers.");
  }
  return {first.start, bytes, 1};
}

}  // namespace course::device
