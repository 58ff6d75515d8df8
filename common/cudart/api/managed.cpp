// Hints about where to keep managed memory. The simulator keeps it in one place, so hints are
// checked and remembered, and change nothing.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"

#include <algorithm>
#include <span>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

int device_at(cudaMemLocation place) {
  require(place.type != cudaMemLocationTypeInvalid, "The location's type is not set.");
  if (place.type != cudaMemLocationTypeDevice) return cudaCpuDeviceId;
  require_device(place.id);
  return place.id;
}

void prefetch(const void* pointer, std::size_t bytes, cudaMemLocation place, cudaStream_t stream) {
  const int device = device_at(place);
  require(bytes != 0, "The range is empty.");
  for (PageHints& page : the_device().buffers.hints_for(pointer, bytes))
    page.prefetched_to = device;
  this_call().entry().pointer = pointer;
  this_call().entry().bytes = bytes;
  this_call().submit(this_call().stream(stream), Marker{});
}

void advise(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice,
            cudaMemLocation place) {
  for (PageHints& page : the_device().buffers.hints_for(pointer, bytes)) {
    if (advice == cudaMemAdviseSetReadMostly || advice == cudaMemAdviseUnsetReadMostly) {
      page.read_mostly = advice == cudaMemAdviseSetReadMostly;
    } else if (advice == cudaMemAdviseSetPreferredLocation) {
      page.preferred = device_at(place);
    } else if (advice == cudaMemAdviseUnsetPreferredLocation) {
      page.preferred = cudaInvalidDeviceId;
    } else {
      require(advice == cudaMemAdviseSetAccessedBy || advice == cudaMemAdviseUnsetAccessedBy,
              "That is not a cudaMemoryAdvise.");
      (device_at(place) == 0 ? page.accessed_by_gpu : page.accessed_by_host) =
          advice == cudaMemAdviseSetAccessedBy;
    }
  }
}

void read_hint(void* result, std::size_t result_bytes, cudaMemRangeAttribute attribute,
               const void* pointer, std::size_t bytes) {
  const auto pages = the_device().buffers.hints_for(pointer, bytes);
  require(!pages.empty() && result_bytes != 0 && result_bytes % sizeof(int) == 0,
          "A size is wrong.");
  const auto shared = [&](int PageHints::* hint, int otherwise) {
    return std::ranges::count(pages, pages[0].*hint, hint) == std::ssize(pages) ? pages[0].*hint
                                                                                : otherwise;
  };
  std::vector<int> values;
  if (attribute == cudaMemRangeAttributeReadMostly) {
    values = {shared(&PageHints::read_mostly, 0)};
  } else if (attribute == cudaMemRangeAttributePreferredLocation) {
    values = {shared(&PageHints::preferred, cudaInvalidDeviceId)};
  } else if (attribute == cudaMemRangeAttributeLastPrefetchLocation) {
    values = {shared(&PageHints::prefetched_to, cudaInvalidDeviceId)};
  } else if (attribute == cudaMemRangeAttributeAccessedBy) {
    if (shared(&PageHints::accessed_by_gpu, 0) != 0) values.push_back(0);
    if (shared(&PageHints::accessed_by_host, 0) != 0) values.push_back(cudaCpuDeviceId);
    values.resize(result_bytes / sizeof(int), cudaInvalidDeviceId);
  } else {
    unsupported("the NUMA locations of managed memory");
  }
  require(result_bytes == values.size() * sizeof(int), "The attribute has 4 bytes.");
  std::ranges::copy(values, &pointee(static_cast<int*>(result)));
}

}  // namespace

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned) {
  return api(__func__, [&] {
    the_device().buffers.hints_for(pointer, bytes);
    this_call().submit(this_call().stream(stream), Marker{});
  });
}

cudaError_t NEWEST(cudaMemPrefetchAsync, _v2)(const void* pointer, size_t bytes,
                                              cudaMemLocation place, unsigned,
                                              cudaStream_t stream) {
  return api(__func__, [&] { prefetch(pointer, bytes, place, stream); });
}

cudaError_t NEWEST(cudaMemAdvise, _v2)(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                                       cudaMemLocation place) {
  return api(__func__, [&] { advise(pointer, bytes, advice, place); });
}

cudaError_t cudaMemRangeGetAttribute(void* result, size_t result_bytes,
                                     cudaMemRangeAttribute attribute, const void* pointer,
                                     size_t bytes) {
  return api(__func__, [&] { read_hint(result, result_bytes, attribute, pointer, bytes); });
}

cudaError_t cudaMemRangeGetAttributes(void** results, size_t* result_bytes,
                                      cudaMemRangeAttribute* attributes, size_t count,
                                      const void* pointer, size_t bytes) {
  return api(__func__, [&] {
    require(results != nullptr && result_bytes != nullptr && attributes != nullptr,
            "A list is null.");
    for (std::size_t i = 0; i < count; ++i) {
      read_hint(results[i], result_bytes[i], attributes[i], pointer, bytes);
    }
  });
}
