// What can be asked about a pointer.
#include "driver/api/call.hpp"

#include <cstring>

using namespace course;
using namespace course::device;
using namespace course::driver;

namespace {

/// Null for pageable memory, and for what has been freed.
const sim::Allocation* live_allocation(CUdeviceptr pointer) {
  const sim::Allocation* const allocation = the_device().buffers.holding(pointer_to(pointer));
  return allocation != nullptr && !allocation->freed ? allocation : nullptr;
}

const sim::Allocation& known_allocation(CUdeviceptr pointer, Error otherwise) {
  const sim::Allocation* const allocation = live_allocation(pointer);
  require(allocation != nullptr, "The pointer is not to memory that CUDA knows.", otherwise);
  return *allocation;
}

/// Pageable memory, for which `allocation` is null, has zeros and no device.
void read_attribute(void* place, CUpointer_attribute attribute, CUdeviceptr pointer,
                    const sim::Allocation* allocation) {
  const auto give = [&](auto value) {
    std::memcpy(&pointee(static_cast<char*>(place)), &value, sizeof value);
  };
  const bool is_known = allocation != nullptr;
  const bool is_managed = is_known && allocation->kind == sim::MemoryKind::managed;
  // A variable has no Buffer.
  const Buffer* const buffer =
      is_known ? the_device().buffers.starting_at(pointer_to(allocation->address)) : nullptr;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      if (buffer != nullptr) return give(buffer->context);
      return give(is_known ? the_device().contexts.entered() : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      if (!is_known) return give(0);
      return give(is_page_locked(*allocation) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return give(is_known ? pointer : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return give(!is_known || is_host_visible(*allocation) ? pointer : 0);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
      return give(address_of(allocation));  // An Allocation is never destroyed.
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return give(int{is_managed});
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(is_known ? 0 : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return is_known ? give(allocation->address) : void();
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return is_known ? give(allocation->bytes) : void();
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return give(int{is_known});
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return give(is_known ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE
                           : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return give(buffer != nullptr ? buffer->pool : nullptr);
    default:
      require(attribute > 0 && attribute <= CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE,
              "There is no such attribute.");
      unsupported("the attributes of a pointer that are about mappings and sharing");
  }
}

}  // namespace

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr pointer) {
  return device_api(__func__, [&] {
    const sim::Allocation& allocation = known_allocation(pointer, Error::invalid_value);
    read_attribute(value, attribute, pointer, &allocation);
    require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || is_host_visible(allocation),
            "The host cannot reach this memory.");
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr pointer) {
  return device_api(__func__, [&] {
    require(attributes != nullptr && values != nullptr, "A list is null.");
    for (unsigned i = 0; i < count; ++i) {
      read_attribute(values[i], attributes[i], pointer, live_allocation(pointer));
    }
  });
}

CUresult cuPointerSetAttribute(const void*, CUpointer_attribute attribute, CUdeviceptr) {
  return device_api(__func__, [&] {
    require(attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, "That attribute cannot be set.");
    unsupported("CU_POINTER_ATTRIBUTE_SYNC_MEMOPS");
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* start, size_t* bytes, CUdeviceptr pointer) {
  return api(__func__, [&] {
    const sim::Allocation& allocation = known_allocation(pointer, Error::symbol_not_found);
    store_if_wanted(start, allocation.address);
    store_if_wanted(bytes, allocation.bytes);
  });
}
