#include "device/calls/pool_calls.hpp"

#include "device/calls/allocation.hpp"

#include <driver_types.h>

namespace course::device {
namespace {

bool is_int_attribute(PoolAttribute attribute) {
  require(attribute >= PoolAttribute::reuse_follow_event_dependencies &&
              attribute <= PoolAttribute::used_mem_high,
          "There is no such attribute.");
  return attribute < PoolAttribute::release_threshold;
}

/// Another stream's capture forbids a pool to grow or shrink.
void require_usable(ApiCall& call, StreamHandle stream) {
  if (!call.stream(stream).capture) call.device.streams.forbid_unsafe_call();
}

}  // namespace

void check_pool_properties(const PoolProperties& properties) {
  constexpr unsigned managed_type = 2;  // CUDA 12 has no name for it.
  require(properties.allocation_type != cudaMemAllocationTypeInvalid &&
              properties.allocation_type <= managed_type,
          "allocType is not set to a cudaMemAllocationType.");
  const bool is_pinned = properties.allocation_type == cudaMemAllocationTypePinned;
  require(!is_pinned || properties.place.type != cudaMemLocationTypeInvalid,
          "The location's type is not set.");
  if (!is_pinned || properties.place.type != cudaMemLocationTypeDevice)
    unsupported("pools of host or managed memory");
  require(properties.place.id == 0, "The location's id is not that of a GPU.");
  require((properties.handle_types & (cudaMemHandleTypeWin32 | cudaMemHandleTypeWin32Kmt)) == 0,
          "That type of handle is only for Windows.");
}

void create_pool(ApiCall& call, PoolHandle* pool, const PoolProperties& properties) {
  check_pool_properties(properties);
  require(!properties.has_reserved_bytes,
          "The reserved bytes are not 0: start from cudaMemPoolProps properties = {}.");
  pointee(pool) = call.device.pools.create();
  call.device.pools[*pool].max_bytes = properties.max_bytes;
}

void trim_pool(ApiCall& call, PoolHandle pool) {
  call.device.pools[pool];
  call.device.streams.forbid_unsafe_call();
}

void allocate_from_pool(ApiCall& call, void** pointer, std::size_t bytes, PoolHandle handle,
                        StreamHandle stream) {
  require_usable(call, stream);
  Pool& pool = call.device.pools[handle];
  // A pool grows in large steps, so it may hold more than its limit says.
  constexpr std::size_t step = 32 << 20;
  const std::size_t most = pool.max_bytes + -pool.max_bytes % step;
  const std::size_t room =
      most - std::min<std::size_t>(most, pool.attributes[PoolAttribute::used_mem_current]);
  if (most != 0 && bytes > room && !call.stream(stream).capture) {
    fail(Error::memory_allocation, "It would take the pool past its maxSize.",
         "Free other memory from the pool first, or create it with a larger maxSize.");
  }
  allocate_in_stream(call, pointer, bytes, handle, stream);
}

void free_to_pool(ApiCall& call, void* pointer, StreamHandle handle) {
  if (pointer != nullptr) require_usable(call, handle);
  Buffer* const buffer = call.device.buffers.starting_at(pointer);
  if (buffer != nullptr && buffer->allocation->kind == sim::MemoryKind::managed) {
    fail(Error::not_supported, "It is managed memory.", "Free it with cudaFree.");
  }
  if (buffer != nullptr && !call.stream(handle).capture) buffer->awaits_free = false;
  free_in_stream(call, pointer, handle);
}

void set_pool_attribute(ApiCall& call, PoolHandle pool, PoolAttribute attribute,
                        const void* value) {
  const std::uint64_t wanted = is_int_attribute(attribute)
                                   ? pointee(static_cast<const int*>(value))
                                   : pointee(static_cast<const std::uint64_t*>(value));
  require(attribute != PoolAttribute::reserved_mem_current &&
              attribute != PoolAttribute::used_mem_current,
          "This attribute can only be read.");
  require(attribute <= PoolAttribute::release_threshold || wanted == 0,
          "A high-water mark can only be reset, with the value 0.");
  call.device.pools[pool].attributes[attribute] = wanted;
}

void read_pool_attribute(ApiCall& call, PoolHandle pool, PoolAttribute attribute, void* value) {
  const std::uint64_t current = call.device.pools[pool].attributes[attribute];
  if (is_int_attribute(attribute)) {
    pointee(static_cast<int*>(value)) = static_cast<int>(current);
  } else {
    pointee(static_cast<std::uint64_t*>(value)) = current;
  }
}

void check_pool_access(Place place, unsigned flags) {
  require(place.type != cudaMemLocationTypeInvalid, "The location's type is not set.",
          Error::not_supported);
  require_device(place.id);
  require(flags != cudaMemAccessFlagsProtRead, "A pool cannot be read-only.", Error::not_supported);
  require(flags == cudaMemAccessFlagsProtNone || flags == cudaMemAccessFlagsProtReadWrite,
          "The flags are not valid.");
  require(flags == cudaMemAccessFlagsProtReadWrite, "A GPU must be able to use its own pool.",
          Error::invalid_device);
}

}  // namespace course::device
