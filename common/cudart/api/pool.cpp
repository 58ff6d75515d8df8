// The stream-ordered allocator.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/allocation.hpp"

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

}  // namespace

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return api(__func__,
             [&] { allocate_in_stream(this_call(), pointer, bytes, pools().current(), stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return api(__func__, [&] { allocate_in_stream(this_call(), pointer, bytes, pool, stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return api(__func__, [&] { free_in_stream(this_call(), pointer, handle); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&] {
    require_device(device);
    pointee(pool) = pools().default_pool();
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&] {
    require_device(device);
    pointee(pool) = pools().current();
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return api(__func__, [&] {
    require_device(device);
    pools().set_current(pool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api(__func__, [&] {
    require(pointee(properties).allocType != cudaMemAllocationTypeInvalid, "allocType is not set.");
    if (properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice) {
      unsupported("pools of host or managed memory");
    }
    require_device(properties->location.id);
    pointee(pool) = pools().create();
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return api(__func__, [&] { pools().destroy(pool); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return api(__func__, [&] { pools()[pool]; });
}

// A pool's own GPU can always use it, and there is no other.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list, size_t count) {
  return api(__func__, [&] {
    pools()[pool];
    for (std::size_t i = 0; i < count; ++i) {
      require_device(pointee(list + i).location.id);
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
    pools()[pool].attributes[PoolAttribute(attribute)] =
        is_int_attribute(attribute) ? pointee(static_cast<int*>(value))
                                    : pointee(static_cast<std::uint64_t*>(value));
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
