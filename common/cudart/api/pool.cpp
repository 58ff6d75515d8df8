// The stream-ordered allocator.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/allocation.hpp"

#include <algorithm>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

Pools& pools() { return the_device().pools; }

bool is_int_attribute(cudaMemPoolAttr attribute) {
  require(attribute >= cudaMemPoolReuseFollowEventDependencies &&
              attribute <= cudaMemPoolAttrUsedMemHigh,
          "There is no such attribute.");
  return attribute < cudaMemPoolAttrReleaseThreshold;
}

/// Another stream's capture forbids a pool to grow or shrink.
void require_usable(cudaStream_t stream) {
  if (!this_call().stream(stream).capture) the_device().streams.forbid_unsafe_call();
}

void allocate_from(cudaMemPool_t handle, void** pointer, size_t bytes, cudaStream_t stream) {
  require_usable(stream);
  Pool& pool = pools()[handle];
  // A pool grows in large steps, so it may hold more than its limit says.
  constexpr std::size_t step = 32 << 20;
  const std::size_t most = pool.max_bytes + -pool.max_bytes % step;
  const std::size_t room =
      most - std::min<std::size_t>(most, pool.attributes[PoolAttribute::used_mem_current]);
  if (most != 0 && bytes > room && !this_call().stream(stream).capture) {
    fail(Error::memory_allocation, "It would take the pool past its maxSize.",
         "Free other memory from the pool first, or create it with a larger maxSize.");
  }
  allocate_in_stream(this_call(), pointer, bytes, handle, stream);
}

}  // namespace

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return api(__func__, [&] { allocate_from(pools().current(), pointer, bytes, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return api(__func__, [&] { allocate_from(pool, pointer, bytes, stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return api(__func__, [&] {
    if (pointer != nullptr) require_usable(handle);
    Buffer* const buffer = the_device().buffers.starting_at(pointer);
    if (buffer != nullptr && buffer->allocation->kind == sim::MemoryKind::managed) {
      fail(Error::not_supported, "It is managed memory.", "Free it with cudaFree.");
    }
    if (buffer != nullptr && !this_call().stream(handle).capture) buffer->awaits_free = false;
    free_in_stream(this_call(), pointer, handle);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&] {
    require_device(device);
    pointee(pool) = pools().default_pool();
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&] {
    require(device == 0, "There is no such device.");
    pointee(pool) = pools().current();
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return api(__func__, [&] {
    require(device == 0, "There is no such device.");
    pools().set_current(pool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api(__func__, [&] {
    check_pool_properties(pointee(properties));
    require(std::ranges::count(properties->reserved, 0) == std::ssize(properties->reserved),
            "The reserved bytes are not 0: start from cudaMemPoolProps properties = {}.");
    pointee(pool) = pools().create();
    pools()[*pool].max_bytes = properties->maxSize;
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return api(__func__, [&] { pools().destroy(pool); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return api(__func__, [&] {
    pools()[pool];
    the_device().streams.forbid_unsafe_call();
  });
}

// A pool's own GPU can always use it, and there is no other.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list, size_t count) {
  return api(__func__, [&] {
    pools()[pool];
    for (std::size_t i = 0; i < count; ++i) {
      require(pointee(list + i).location.type != cudaMemLocationTypeInvalid,
              "The location's type is not set.", Error::not_supported);
      require_device(list[i].location.id);
      require(list[i].flags != cudaMemAccessFlagsProtRead, "A pool cannot be read-only.",
              Error::not_supported);
      require(list[i].flags == cudaMemAccessFlagsProtNone ||
                  list[i].flags == cudaMemAccessFlagsProtReadWrite,
              "The flags are not valid.");
      require(list[i].flags == cudaMemAccessFlagsProtReadWrite,
              "A GPU must be able to use its own pool.", Error::invalid_device);
    }
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool,
                                 cudaMemLocation* place) {
  return api(__func__, [&] {
    pools()[pool];
    require_device(pointee(place).id);
    pointee(flags) = cudaMemAccessFlagsProtReadWrite;
  });
}

// A graph keeps its memory, so there is none to give back.
cudaError_t cudaDeviceGraphMemTrim(int device) {
  return api(__func__, [&] { require_device(device); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&] {
    const std::uint64_t wanted = is_int_attribute(attribute)
                                     ? pointee(static_cast<int*>(value))
                                     : pointee(static_cast<std::uint64_t*>(value));
    require(attribute != cudaMemPoolAttrReservedMemCurrent &&
                attribute != cudaMemPoolAttrUsedMemCurrent,
            "This attribute can only be read.");
    require(attribute <= cudaMemPoolAttrReleaseThreshold || wanted == 0,
            "A high-water mark can only be reset, with the value 0.");
    pools()[pool].attributes[PoolAttribute(attribute)] = wanted;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&] {
    const std::uint64_t current = pools()[pool].attributes[PoolAttribute(attribute)];
    if (is_int_attribute(attribute)) {
      pointee(static_cast<int*>(value)) = static_cast<int>(current);
    } else {
      pointee(static_cast<std::uint64_t*>(value)) = current;
    }
  });
}
