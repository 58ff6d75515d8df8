// The stream-ordered allocator.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/pool_calls.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

Pools& pools() { return the_device().pools; }

}  // namespace

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return api(__func__,
             [&] { allocate_from_pool(this_call(), pointer, bytes, pools().current(), stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return api(__func__, [&] { allocate_from_pool(this_call(), pointer, bytes, pool, stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return api(__func__, [&] { free_to_pool(this_call(), pointer, handle); });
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
  return api(__func__,
             [&] { create_pool(this_call(), pool, pool_properties(pointee(properties))); });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return api(__func__, [&] { pools().destroy(pool); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return api(__func__, [&] { trim_pool(this_call(), pool); });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list, size_t count) {
  return api(__func__, [&] {
    pools()[pool];
    for (std::size_t i = 0; i < count; ++i) {
      check_pool_access(place_of(pointee(list + i).location), list[i].flags);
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
  return api(__func__,
             [&] { set_pool_attribute(this_call(), pool, PoolAttribute(attribute), value); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api(__func__,
             [&] { read_pool_attribute(this_call(), pool, PoolAttribute(attribute), value); });
}
