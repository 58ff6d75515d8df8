#include "device/calls/allocation.hpp"

#include "device/calls/copy_validation.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace course::device {
namespace {

const char* how_to_free(const sim::Allocation& allocation) {
  if (!allocation.name.empty()) return "A variable lasts as long as the program: do not free it.";
  switch (allocation.kind) {
    case sim::MemoryKind::pinned:
      return "Free it with cudaFreeHost.";
    case sim::MemoryKind::registered:
      return "Call cudaHostUnregister, then free it as it was allocated.";
    case sim::MemoryKind::heap:
      return "Free it in a kernel.";
    default:
      return "Free it with cudaFree.";
  }
}

/// The live buffer that starts at `pointer`. Throws a Failure that says why the call cannot free
/// it.
Buffer& buffer_to_free(ApiCall& call, void* pointer, CanFree can_free) {
  Buffers& buffers = call.device.buffers;
  Buffer* const buffer = buffers.starting_at(pointer);
  if (buffer != nullptr && !buffer->free_queued_at && can_free(*buffer->allocation)) return *buffer;

  const sim::Allocation* allocation = buffers.holding(pointer);
  if (allocation == nullptr) {
    fail(Cause::pointer, "The pointer is not one that CUDA allocated.",
         cure_for_host_pointer(call, address_of(pointer),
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
    fail(Error::invalid_value, fmt::format("The pointer is {} bytes into {}.", offset, name),
         "Pass the pointer just as the allocation gave it.");
  }
  fail(Cause::pointer, fmt::format("This call cannot free {}.", name), how_to_free(*allocation));
}

}  // namespace

void allocate_into(ApiCall& call, void** result, std::size_t bytes, sim::MemoryKind kind,
                   const char* allocator, unsigned flags) {
  call.entry().bytes = call.allocates_bytes = bytes;
  call.target = result;
  if (result == nullptr) {
    fail(Cause::pointer, "The place for the new pointer is null.",
         "Pass the address of your pointer: &p, not p.");
  }
  if (bytes != 0) call.device.streams.forbid_unsafe_call();
  call.stores_pointer = true;
  *static_cast<void* volatile*>(result) = nullptr;
  call.stores_pointer = false;
  if (bytes == 0) return;
  Buffer& buffer = call.device.buffers.allocate(bytes, kind, allocator, call.site);
  buffer.flags = flags;
  buffer.context = call.device.contexts.entered();
  call.device.leaks.buffer_allocated(*buffer.allocation, result, call.site);
  call.entry().pointer = *result = pointer_to(buffer.allocation->address);
}

void register_host(ApiCall& call, void* pointer, std::size_t bytes, unsigned flags) {
  Device& device = call.device;
  require(flags < 16, "The flags are not valid.");
  device.streams.forbid_unsafe_call();
  require(pointer != nullptr && bytes != 0, "The range is empty.");
  require(!device.memory.is_device_address(address_of(pointer)), "It is device memory.");
  const auto after = device.buffers.live().lower_bound(address_of(pointer) + bytes);
  if (after != device.buffers.live().begin()) {
    const sim::Allocation& other = *std::prev(after)->second.allocation;
    if (other.address + other.bytes > address_of(pointer)) {
      fail(other.kind == sim::MemoryKind::registered ? Error::host_memory_already_registered
                                                     : Error::invalid_value,
           fmt::format("The range overlaps {}.", describe(other)));
    }
  }
  Buffer& buffer = device.buffers.register_host(pointer, bytes, call.site);
  buffer.flags = flags;
  buffer.context = device.contexts.entered();
  call.entry().pointer = pointer;
  call.entry().bytes = bytes;
}

std::size_t allocate_rows(ApiCall& call, void** result, std::size_t width, std::size_t rows,
                          const char* allocator) {
  constexpr std::size_t pitch_alignment = 512;
  const std::size_t pitch = width + -width % pitch_alignment;
  require(pitch >= width, "The width is enormous.");
  std::size_t bytes = 0;
  require(!__builtin_mul_overflow(pitch, rows, &bytes), "The size is enormous.",
          Error::memory_allocation);
  allocate_into(call, result, bytes, sim::MemoryKind::device, allocator);
  if (bytes != 0) call.device.buffers.starting_at(*result)->allocation->rows = {width, pitch};
  return rows != 0 ? pitch : 0;
}

const sim::Allocation& page_locked_buffer(ApiCall& call, const void* pointer) {
  const sim::Allocation* buffer = call.device.buffers.holding(pointer);
  if (buffer == nullptr || buffer->freed || !is_page_locked(*buffer)) {
    fail(Error::invalid_value, "The pointer is not to pinned memory.",
         "Allocate it with cudaMallocHost, or pin it with cudaHostRegister.");
  }
  return *buffer;
}

unsigned host_flags(ApiCall& call, const void* pointer) {
  const Buffer* managed = call.device.buffers.starting_at(pointer);
  const bool is_managed =
      managed != nullptr && managed->allocation->kind == sim::MemoryKind::managed;
  const sim::Address start =
      is_managed ? address_of(pointer) : page_locked_buffer(call, pointer).address;
  constexpr unsigned mapped = 2;  // Under unified addressing, all such memory is.
  return call.device.buffers.live().at(start).flags | mapped;
}

void unregister_host(ApiCall& call, void* pointer) {
  pointee(static_cast<char*>(pointer));
  const sim::Allocation* buffer = call.device.buffers.holding(pointer);
  require(buffer != nullptr, "The memory is not registered.", Error::host_memory_not_registered);
  wait_and_free(call, pointer, [](const sim::Allocation& held) {
    return held.kind == sim::MemoryKind::registered;
  });
}

void wait_and_free(ApiCall& call, void* pointer, CanFree can_free) {
  Device& device = call.device;
  call.entry().pointer = pointer;
  device.streams.forbid_unsafe_call();
  if (pointer == nullptr) return;
  const Buffer& buffer = buffer_to_free(call, pointer, can_free);
  sim::Allocation& allocation = *buffer.allocation;
  const bool stays = buffer.owned_by_graph;
  call.entry().bytes = allocation.bytes;
  if (buffer.pool != nullptr) {
    device.queue.run_ahead(false);
  } else {
    call.block_on(device.queue.unwaited());
  }
  device.watch.lift();
  if (stays) device.buffers.starting_at(pointer)->awaits_free = false;
  if (!stays) device.buffers.release(allocation, call.site);
}

void allocate_in_stream(ApiCall& call, void** result, std::size_t bytes, PoolHandle pool,
                        StreamHandle handle) {
  Device& device = call.device;
  Stream& stream = call.stream(handle);
  device.pools[pool];  // throws unless it is a pool
  pointee(result) = nullptr;
  call.target = result;
  call.allocates_bytes = bytes;
  if (bytes == 0) return;
  const char* const allocator = call.api.is_driver ? "cuMemAllocAsync" : "cudaMallocAsync";
  sim::Allocation& allocation = stream.capture
                                    ? device.buffers.allocate_for_graph(bytes, call.site)
                                    : device.pools.allocate(pool, bytes, allocator, call.site);
  if (!stream.capture) device.leaks.buffer_allocated(allocation, result, call.site);
  call.submit(stream, PoolTask{&allocation});
  *result = pointer_to(allocation.address);
}

void free_in_stream(ApiCall& call, void* pointer, StreamHandle handle) {
  Stream& stream = call.stream(handle);
  if (pointer == nullptr) return;
  Buffer& buffer = buffer_to_free(
      call, pointer, [](const sim::Allocation& held) { return !is_host_visible(held); });
  require(!stream.capture || buffer.owned_by_graph,
          "A graph can free only what a graph allocated.");
  if (!buffer.owned_by_graph) call.device.buffers.note_queued_free(buffer, call.site);
  call.submit(stream, PoolTask{buffer.allocation, true});
}

}  // namespace course::device
