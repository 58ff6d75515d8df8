#include "cudart/api/arguments.hpp"

#include "cudart/api/array_arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/copy_validation.hpp"

#include <algorithm>
#include <utility>

namespace course::cudart {

using namespace device;

namespace {

/// The box that starts at `position` in a larger one.
PitchedPointer box_at(const cudaPitchedPtr& whole, const cudaPos& position = {}) {
  const std::size_t offset = position.x + (position.y + position.z * whole.ysize) * whole.pitch;
  return {whole.ptr == nullptr ? nullptr : pointer_to(address_of(whole.ptr) + offset), whole.pitch,
          whole.ysize};
}

/// A pitch or a height of 0 sets no bound, where one row or one slice needs none.
void require_box_inside(const cudaPitchedPtr& whole, const cudaPos& position,
                        const cudaExtent& box) {
  if (box.width == 0 || box.height == 0 || box.depth == 0) return;
  // The device has its own error for rows that are wider than their pitch.
  if (box.height * box.depth > 1 && box.width > whole.pitch) return;
  require(box.depth == 1 || box.height <= whole.ysize, "The box has more rows than a slice has.",
          Error::invalid_pitch_value);
  if ((whole.pitch != 0 && position.x + box.width > whole.pitch) ||
      (whole.ysize != 0 && position.y + box.height > whole.ysize)) {
    fail(Error::invalid_value, "What is to be copied goes past the end of a row or of a slice.",
         "Position plus width must be within the pitch, all in bytes. Position plus height must "
         "be within ysize.");
  }
}

}  // namespace

PitchedPointer checked_box(const cudaPitchedPtr& whole, const cudaPos& position,
                           const cudaExtent& box) {
  require_box_inside(whole, position, box);
  return box_at(whole, position);
}

CopyTask copy_task(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return device::copy_task(this_call(), to, from, bytes,
                           CopyKind(bytes != 0 ? kind : cudaMemcpyDefault));
}

CopyTask copy_task(const cudaMemcpy3DParms& parameters) {
  if (parameters.srcArray != nullptr || parameters.dstArray != nullptr)
    return array_copy_task(parameters);
  this_call().writes_data = true;
  require_box_inside(parameters.srcPtr, parameters.srcPos, parameters.extent);
  require_box_inside(parameters.dstPtr, parameters.dstPos, parameters.extent);
  const auto& [width, height, depth] = parameters.extent;
  return device::copy_task(this_call(), box_at(parameters.dstPtr, parameters.dstPos),
                           box_at(parameters.srcPtr, parameters.srcPos),
                           Extent{width, height, depth}, CopyKind(parameters.kind));
}

CopyTask copy_to_symbol_task(const void* symbol, const void* from, std::size_t bytes,
                             std::size_t offset, cudaMemcpyKind kind) {
  return device::copy_to_symbol_task(this_call(), symbol, from, bytes, bytes != 0 ? offset : 0,
                                     CopyKind(kind));
}

CopyTask copy_from_symbol_task(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                               cudaMemcpyKind kind) {
  return device::copy_from_symbol_task(this_call(), to, symbol, bytes, bytes != 0 ? offset : 0,
                                       CopyKind(kind));
}

FillTask fill_task(const cudaPitchedPtr& to, unsigned value, const Extent& extent,
                   std::size_t element_bytes) {
  // Only cudaMemset3D is told the size of a slice.
  const bool has_slices = to.xsize != 0 || to.ysize != 0;
  require(!has_slices || extent.bytes() == 0 || extent.height <= std::max<std::size_t>(to.ysize, 1),
          "The box has more rows than a slice has.");
  return device::fill_task(this_call(), box_at(to), value, extent, element_bytes);
}

HostTask host_task(std::function<void()> function) {
  // On a GPU a host function runs on a thread of its own, which has its own last error.
  return {[function = std::move(function)] {
    const RuntimeThread outer = std::exchange(runtime_thread, {});
    function();
    runtime_thread = outer;
  }};
}

HostTask host_task(const cudaHostNodeParams& parameters) {
  HostTask task = host_task([parameters] { parameters.fn(parameters.userData); });
  task.programs_function = parameters.fn;
  task.programs_data = parameters.userData;
  return task;
}

}  // namespace course::cudart
