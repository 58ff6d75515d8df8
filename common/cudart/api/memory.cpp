// Allocating and freeing device, pinned, registered and managed memory.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/allocation.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;
using sim::MemoryKind;

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return api(__func__,
             [&] { allocate_into(this_call(), pointer, bytes, MemoryKind::device, "cudaMalloc"); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api(__func__, [&] {
    pointee(pitch) = allocate_rows(this_call(), pointer, width, height, "cudaMallocPitch");
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  return api(__func__, [&] {
    pointee(volume) = {nullptr, 0, extent.width, extent.height};
    volume->pitch = allocate_rows(this_call(), &volume->ptr, extent.width,
                                  extent.height * extent.depth, "cudaMalloc3D");
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, "The flags are not valid.");
    allocate_into(this_call(), pointer, bytes, MemoryKind::managed, "cudaMallocManaged");
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return api(__func__, [&] {
    allocate_into(this_call(), pointer, bytes, MemoryKind::pinned, "cudaMallocHost");
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&] {
    constexpr unsigned known =
        cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    require((flags & ~known) == 0, "The flags are not valid.");
    // In C++, cudaMallocHost is a template that calls this with no flags.
    const char* allocator = flags == 0 ? "cudaMallocHost or cudaHostAlloc" : "cudaHostAlloc";
    allocate_into(this_call(), pointer, bytes, MemoryKind::pinned, allocator, flags);
  });
}

cudaError_t cudaFree(void* pointer) {
  return api(__func__, [&] {
    wait_and_free(this_call(), pointer,
                  [](const sim::Allocation& buffer) { return !is_page_locked(buffer); });
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return api(__func__, [&] {
    wait_and_free(this_call(), pointer,
                  [](const sim::Allocation& buffer) { return buffer.kind == MemoryKind::pinned; });
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&] { register_host(this_call(), pointer, bytes, flags); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api(__func__, [&] { unregister_host(this_call(), pointer); });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0, "The flags must be 0.");
    this_call().target = device_pointer;
    page_locked_buffer(this_call(), host_pointer);
    pointee(device_pointer) = host_pointer;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return api(__func__, [&] { pointee(flags) = host_flags(this_call(), pointer); });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return api(__func__, [&] {
    const std::size_t total = the_device().settings.memory_bytes();
    store_if_wanted(free_bytes, total - the_device().buffers.device_bytes_used());
    store_if_wanted(total_bytes, total);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api(__func__, [&] {
    pointee(attributes) = {};
    attributes->device = cudaInvalidDeviceId;
    const sim::Allocation* buffer = the_device().buffers.holding(pointer);
    if (buffer == nullptr || !is_host_visible(*buffer) == buffer->freed) {
      attributes->hostPointer = const_cast<void*>(pointer);
    }
    if (buffer == nullptr || buffer->freed) return;
    attributes->type = is_page_locked(*buffer)    ? cudaMemoryTypeHost
                       : is_host_visible(*buffer) ? cudaMemoryTypeManaged
                                                  : cudaMemoryTypeDevice;
    attributes->device = 0;
    attributes->devicePointer = const_cast<void*>(pointer);
  });
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return api(__func__, [&] {
    pointee(address) = pointer_to(the_device().libraries.variable(symbol).address);
  });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return api(__func__, [&] { pointee(bytes) = the_device().libraries.variable(symbol).bytes; });
}
