#include "cudart/api/arguments.hpp"

#include "cudart/api/call.hpp"
#include "device/calls/copy_validation.hpp"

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

}  // namespace

CopyTask copy_task(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return device::copy_task(this_call(), to, from, bytes, CopyKind(kind));
}

CopyTask copy_task(const cudaMemcpy3DParms& parameters) {
  if (parameters.srcArray != nullptr || parameters.dstArray != nullptr) unsupported("CUDA arrays");
  const auto& [width, height, depth] = parameters.extent;
  return device::copy_task(this_call(), box_at(parameters.dstPtr, parameters.dstPos),
                           box_at(parameters.srcPtr, parameters.srcPos),
                           Extent{width, height, depth}, CopyKind(parameters.kind));
}

CopyTask copy_to_symbol_task(const void* symbol, const void* from, std::size_t bytes,
                             std::size_t offset, cudaMemcpyKind kind) {
  return device::copy_to_symbol_task(this_call(), symbol, from, bytes, offset, CopyKind(kind));
}

CopyTask copy_from_symbol_task(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                               cudaMemcpyKind kind) {
  return device::copy_from_symbol_task(this_call(), to, symbol, bytes, offset, CopyKind(kind));
}

FillTask fill_task(const cudaPitchedPtr& to, unsigned value, const Extent& extent,
                   std::size_t element_bytes) {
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

std::vector<cudaGraphNode_t> node_list(const cudaGraphNode_t* nodes, std::size_t count,
                                       const cudaGraphEdgeData* edges) {
  require(nodes != nullptr || count == 0, "The list of nodes is null.");
  for (std::size_t i = 0; edges != nullptr && i < count; ++i) {
    if (edges[i].type != 0 || edges[i].from_port != 0) unsupported("programmatic edges");
  }
  return {nodes, nodes + count};
}

}  // namespace course::cudart
