// The stream-ordered allocator.
#include "device/calls/pool_calls.hpp"
#include "driver/api/call.hpp"

using namespace course::device;
using namespace course::driver;

CUresult cuMemAllocAsync(CUdeviceptr* pointer, size_t bytes, CUstream stream) {
  return handle_api(__func__, [&] {
    allocate_from_pool(this_call(), as_pointer(pointer), bytes, the_device().pools.current(),
                       stream);
  });
}
PER_THREAD(cuMemAllocAsync, _ptsz)

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* pointer, size_t bytes, CUmemoryPool pool,
                                 CUstream stream) {
  return handle_api(
      __func__, [&] { allocate_from_pool(this_call(), as_pointer(pointer), bytes, pool, stream); });
}
PER_THREAD(cuMemAllocFromPoolAsync, _ptsz)

CUresult cuMemFreeAsync(CUdeviceptr pointer, CUstream stream) {
  return handle_api(__func__, [&] { free_to_pool(this_call(), pointer_to(pointer), stream); });
}
PER_THREAD(cuMemFreeAsync, _ptsz)

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return device_api(__func__, [&] {
    require_device(device);
    pointee(pool) = the_device().pools.default_pool();
  });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return device_api(__func__, [&] {
    require(device == 0, "There is no such device.");
    pointee(pool) = the_device().pools.current();
  });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  return device_api(__func__, [&] {
    require(device == 0, "There is no such device.");
    the_device().pools.set_current(pool);
  });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return device_api(__func__,
                    [&] { create_pool(this_call(), pool, pool_properties(pointee(properties))); });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return device_api(__func__, [&] { the_device().pools.destroy(pool); });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t) {
  return device_api(__func__, [&] { trim_pool(this_call(), pool); });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return device_api(
      __func__, [&] { set_pool_attribute(this_call(), pool, PoolAttribute(attribute), value); });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return device_api(
      __func__, [&] { read_pool_attribute(this_call(), pool, PoolAttribute(attribute), value); });
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* list, size_t count) {
  return device_api(__func__, [&] {
    the_device().pools[pool];
    for (size_t i = 0; i < count; ++i) {
      check_pool_access(place_of(pointee(list + i).location), list[i].flags);
    }
  });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* place) {
  return device_api(__func__, [&] {
    the_device().pools[pool];
    require_device(pointee(place).id);
    pointee(flags) = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  });
}

// A graph keeps its memory, so there is none to give back.
CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return device_api(__func__, [&] { require_device(device); });
}
