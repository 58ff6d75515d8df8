// Allocating and freeing device, pinned, registered and managed memory, and hints about it.
#include "device/calls/allocation.hpp"
#include "device/calls/hints.hpp"
#include "driver/api/call.hpp"

using namespace course;
using namespace course::device;
using namespace course::driver;
using sim::MemoryKind;

namespace {

/// Unlike the runtime, the driver refuses a size of 0.
void allocate_some(CUdeviceptr* pointer, size_t bytes, MemoryKind kind, const char* allocator) {
  allocate_into(this_call(), as_pointer(pointer), bytes, kind, allocator);
  require(bytes != 0, "The size is 0.");
}

}  // namespace

CUresult cuMemAlloc(CUdeviceptr* pointer, size_t bytes) {
  return api(__func__, [&] { allocate_some(pointer, bytes, MemoryKind::device, "cuMemAlloc"); });
}

CUresult cuMemAllocPitch(CUdeviceptr* pointer, size_t* pitch, size_t width, size_t height,
                         unsigned element_bytes) {
  return api(__func__, [&] {
    require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16,
            "The size of an element must be 4, 8 or 16, even for smaller elements.");
    require(width != 0 && height != 0, "The width or the height is 0.");
    size_t& result = pointee(pitch);
    result = allocate_rows(this_call(), as_pointer(pointer), width, height, "cuMemAllocPitch");
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&] {
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST,
            "The flags must be CU_MEM_ATTACH_GLOBAL or CU_MEM_ATTACH_HOST.");
    allocate_some(pointer, bytes, MemoryKind::managed, "cuMemAllocManaged");
  });
}

CUresult cuMemAllocHost(void** pointer, size_t bytes) {
  return api(__func__, [&] {
    allocate_into(this_call(), pointer, bytes, MemoryKind::pinned, "cuMemAllocHost");
  });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&] {
    constexpr unsigned known =
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
    require((flags & ~known) == 0, "The flags are not valid.");
    allocate_into(this_call(), pointer, bytes, MemoryKind::pinned, "cuMemHostAlloc", flags);
  });
}

CUresult cuMemFree(CUdeviceptr pointer) {
  return handle_api(__func__, [&] {
    wait_and_free(this_call(), pointer_to(pointer),
                  [](const sim::Allocation& buffer) { return !is_page_locked(buffer); });
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return handle_api(__func__, [&] {
    wait_and_free(this_call(), pointer,
                  [](const sim::Allocation& buffer) { return buffer.kind == MemoryKind::pinned; });
  });
}

CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return api(__func__, [&] { register_host(this_call(), pointer, bytes, flags); });
}
ALSO_FIRST_FORM(cuMemHostRegister)

CUresult cuMemHostUnregister(void* pointer) {
  return handle_api(__func__, [&] { unregister_host(this_call(), pointer); });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* device_pointer, void* host_pointer,
                                   unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0, "The flags must be 0.");
    this_call().target = device_pointer;
    page_locked_buffer(this_call(), host_pointer);
    pointee(device_pointer) = address_of(host_pointer);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return api(__func__, [&] { pointee(flags) = host_flags(this_call(), pointer); });
}

CUresult cuMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return api(__func__, [&] {
    const size_t total = the_device().settings.memory_bytes();
    store_if_wanted(free_bytes, total - the_device().buffers.device_bytes_used());
    store_if_wanted(total_bytes, total);
  });
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr pointer, size_t bytes,
                                unsigned flags) {
  return handle_api(
      __func__, [&] { attach_to_stream(this_call(), stream, pointer_to(pointer), bytes, flags); });
}
PER_THREAD(cuStreamAttachMemAsync, _ptsz)

CUresult cuMemRangeGetAttribute(void* result, size_t result_bytes, CUmem_range_attribute attribute,
                                CUdeviceptr pointer, size_t bytes) {
  return handle_api(__func__, [&] {
    read_hint(this_call(), result, result_bytes, attribute, pointer_to(pointer), bytes);
  });
}

CUresult cuMemRangeGetAttributes(void** results, size_t* result_bytes,
                                 CUmem_range_attribute* attributes, size_t count,
                                 CUdeviceptr pointer, size_t bytes) {
  return handle_api(__func__, [&] {
    read_hints(this_call(), results, result_bytes, attributes, count, pointer_to(pointer), bytes);
  });
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr pointer, size_t bytes, CUmemLocation place,
                               unsigned flags, CUstream stream) {
  return handle_api(__func__, [&] {
    prefetch(this_call(), pointer_to(pointer), bytes, place_of(place), flags, stream);
  });
}
PER_THREAD(cuMemPrefetchAsync_v2, _ptsz)

CUresult cuMemAdvise_v2(CUdeviceptr pointer, size_t bytes, CUmem_advise advice,
                        CUmemLocation place) {
  return handle_api(
      __func__, [&] { advise(this_call(), pointer_to(pointer), bytes, advice, place_of(place)); });
}

// The forms of CUDA 12, which name a place by a device's number.
#undef cuMemPrefetchAsync
#undef cuMemAdvise

extern "C" CUresult cuMemPrefetchAsync(CUdeviceptr pointer, size_t bytes, CUdevice device,
                                       CUstream stream) {
  return handle_api(__func__, [&] {
    prefetch(this_call(), pointer_to(pointer), bytes, place_of_device(device), 0, stream);
  });
}
PER_THREAD(cuMemPrefetchAsync, _ptsz)

extern "C" CUresult cuMemAdvise(CUdeviceptr pointer, size_t bytes, CUmem_advise advice,
                                CUdevice device) {
  return handle_api(__func__, [&] {
    advise(this_call(), pointer_to(pointer), bytes, advice, place_of_device(device));
  });
}
