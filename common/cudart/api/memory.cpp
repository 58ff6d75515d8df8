// Allocating and freeing device, pinned, registered and managed memory.
#include "cudart/api/arguments.hpp"
#include "cudart/core/runtime.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

using namespace course;
using namespace course::cudart;
using sim::MemoryKind;

namespace {

constexpr std::size_t pitch_alignment = 512;

void allocate_into(void** result, std::size_t bytes, MemoryKind kind, const char* allocator,
                   unsigned flags = 0) {
  traced_call().bytes = bytes;
  if (result == nullptr) {
    fail(Cause::pointer, "The place for the new pointer is null.",
         "Pass the address of your pointer: &p, not p.");
  }
  runtime().streams.forbid_unsafe_call();
  this_call().stores_pointer = true;
  *static_cast<void* volatile*>(result) = nullptr;
  this_call().stores_pointer = false;
  if (bytes == 0) return;
  Buffer& buffer = runtime().buffers.allocate(bytes, kind, allocator, this_call().site);
  buffer.flags = flags;
  traced_call().pointer = *result = pointer_to(buffer.allocation->address);
}

std::size_t allocate_rows(void** result, std::size_t width, std::size_t rows,
                          const char* allocator) {
  const std::size_t pitch = width + -width % pitch_alignment;
  std::size_t bytes = 0;
  require(pitch >= width && !__builtin_mul_overflow(pitch, rows, &bytes), "The size is enormous.",
          cudaErrorMemoryAllocation);
  allocate_into(result, bytes, MemoryKind::device, allocator);
  return pitch;
}

const char* how_to_free(const sim::Allocation& allocation) {
  if (!allocation.name.empty()) return "A variable lasts as long as the program: do not free it.";
  switch (allocation.kind) {
    case MemoryKind::pinned:
      return "Free it with cudaFreeHost.";
    case MemoryKind::registered:
      return "Call cudaHostUnregister, then free it as it was allocated.";
    case MemoryKind::heap:
      return "Free it in a kernel.";
    default:
      return "Free it with cudaFree.";
  }
}

/// Freeing waits for the whole GPU, so that nothing can still be using the memory. For memory from
/// a pool the program must have seen to that.
void wait_and_free(void* pointer, bool (*can_free)(const sim::Allocation&)) {
  Runtime& state = runtime();
  traced_call().pointer = pointer;
  if (pointer == nullptr) return;
  state.streams.forbid_unsafe_call();
  const Buffer& buffer = buffer_to_free(pointer, can_free);
  sim::Allocation& allocation = *buffer.allocation;
  const bool stays = buffer.owned_by_graph;
  traced_call().bytes = allocation.bytes;
  if (buffer.pool != nullptr) {
    state.queue.run_ahead(false);
  } else {
    block_on(state.queue.unwaited());
  }
  state.watch.lift();
  if (!stays) state.buffers.release(allocation, this_call().site);
}

const sim::Allocation& page_locked_buffer(const void* pointer) {
  const sim::Allocation* buffer = runtime().buffers.holding(pointer);
  if (buffer == nullptr || buffer->freed || !is_page_locked(*buffer)) {
    fail(cudaErrorInvalidValue, "The pointer is not to pinned memory.",
         "Allocate it with cudaMallocHost, or pin it with cudaHostRegister.");
  }
  return *buffer;
}

}  // namespace

Buffer& course::cudart::buffer_to_free(void* pointer, bool (*can_free)(const sim::Allocation&)) {
  Buffers& buffers = runtime().buffers;
  Buffer* const buffer = buffers.starting_at(pointer);
  if (buffer != nullptr && !buffer->free_queued_at && can_free(*buffer->allocation)) return *buffer;

  const sim::Allocation* allocation = buffers.holding(pointer);
  if (allocation == nullptr) {
    fail(Cause::pointer, "The pointer is not one that CUDA allocated.",
         cure_for_host_pointer(address_of(pointer),
                               "Memory from malloc, new or a std::vector is freed by free, delete "
                               "or its destructor."));
  }
  const std::string name = describe(*allocation);
  if (allocation->freed || (buffer != nullptr && buffer->free_queued_at)) {
    const sim::Location freed =
        allocation->freed ? allocation->freed_at() : buffer->free_queued_at->location();
    fail(Cause::lifetime,
         fmt::format("{} was already freed{}.", support::capitalized(name), at(freed)),
         "Free each buffer once. Copying an object that owns one makes two owners.", freed);
  }
  if (const std::size_t offset = address_of(pointer) - allocation->address; offset != 0) {
    fail(cudaErrorInvalidValue, fmt::format("The pointer is {} bytes into {}.", offset, name),
         "Pass the pointer just as the allocation gave it.");
  }
  fail(Cause::pointer, fmt::format("This call cannot free {}.", name), how_to_free(*allocation));
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return api(__func__, [&] { allocate_into(pointer, bytes, MemoryKind::device, "cudaMalloc"); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api(__func__,
             [&] { pointee(pitch) = allocate_rows(pointer, width, height, "cudaMallocPitch"); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  return api(__func__, [&] {
    pointee(volume) = {nullptr, 0, extent.width, extent.height};
    volume->pitch =
        allocate_rows(&volume->ptr, extent.width, extent.height * extent.depth, "cudaMalloc3D");
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, "The flags are not valid.");
    allocate_into(pointer, bytes, MemoryKind::managed, "cudaMallocManaged");
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return api(__func__,
             [&] { allocate_into(pointer, bytes, MemoryKind::pinned, "cudaMallocHost"); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&] {
    constexpr unsigned known =
        cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    require((flags & ~known) == 0, "The flags are not valid.");
    // In C++, cudaMallocHost is a template that calls this with no flags.
    const char* allocator = flags == 0 ? "cudaMallocHost or cudaHostAlloc" : "cudaHostAlloc";
    allocate_into(pointer, bytes, MemoryKind::pinned, allocator, flags);
  });
}

cudaError_t cudaFree(void* pointer) {
  return api(__func__, [&] {
    wait_and_free(pointer, [](const sim::Allocation& buffer) { return !is_page_locked(buffer); });
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return api(__func__, [&] {
    wait_and_free(pointer,
                  [](const sim::Allocation& buffer) { return buffer.kind == MemoryKind::pinned; });
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&] {
    Runtime& state = runtime();
    require(pointer != nullptr && bytes != 0, "The range is empty.");
    require(!state.memory.is_device_address(address_of(pointer)), "It is device memory.");
    const auto after = state.buffers.live().lower_bound(address_of(pointer) + bytes);
    if (after != state.buffers.live().begin()) {
      const sim::Allocation& other = *std::prev(after)->second.allocation;
      if (other.address + other.bytes > address_of(pointer)) {
        fail(other.kind == MemoryKind::registered ? cudaErrorHostMemoryAlreadyRegistered
                                                  : cudaErrorInvalidValue,
             fmt::format("The range overlaps {}.", describe(other)));
      }
    }
    state.buffers.register_host(pointer, bytes, this_call().site).flags = flags;
    traced_call().pointer = pointer;
    traced_call().bytes = bytes;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api(__func__, [&] {
    const sim::Allocation* buffer = runtime().buffers.holding(pointer);
    require(buffer != nullptr, "The memory is not registered.", cudaErrorHostMemoryNotRegistered);
    wait_and_free(pointer,
                  [](const sim::Allocation& held) { return held.kind == MemoryKind::registered; });
  });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0, "The flags must be 0.");
    page_locked_buffer(host_pointer);
    pointee(device_pointer) = host_pointer;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return api(__func__, [&] {
    const sim::Address start = page_locked_buffer(pointer).address;
    pointee(flags) = runtime().buffers.live().at(start).flags | cudaHostAllocMapped;
  });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return api(__func__, [&] {
    const std::size_t total = runtime().settings.memory_bytes();
    store_if_wanted(free_bytes, total - runtime().buffers.device_bytes_used());
    store_if_wanted(total_bytes, total);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api(__func__, [&] {
    pointee(attributes) = {};
    attributes->device = cudaInvalidDeviceId;
    const sim::Allocation* buffer = runtime().buffers.holding(pointer);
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
  return api(__func__,
             [&] { pointee(address) = pointer_to(runtime().modules.variable(symbol).address); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return api(__func__, [&] { pointee(bytes) = runtime().modules.variable(symbol).bytes; });
}
