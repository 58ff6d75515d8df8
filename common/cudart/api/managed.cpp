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

void require_location_type(cudaMemLocation place) {
  require(place.type != cudaMemLocationTypeInvalid &&
              unsigned(place.type) <= cudaMemLocationTypeHostNumaCurrent,
          "The location's type is not set to a cudaMemLocationType.");
}

int device_at(cudaMemLocation place) {
  require_location_type(place);
  if (place.type != cudaMemLocationTypeDevice) return cudaCpuDeviceId;
  require_device(place.id);
  return place.id;
}

void prefetch(const void* pointer, std::size_t bytes, cudaMemLocation place, cudaStream_t stream) {
  const int device = device_at(place);
  forbid_capture_of(this_call().stream(stream));
  require(bytes != 0, "The range is empty.");
  for (PageHints& page : the_device().buffers.hints_for(pointer, bytes))
    page.prefetched_to = device;
  this_call().entry().pointer = pointer;
  this_call().entry().bytes = bytes;
  this_call().submit(this_call().stream(stream), Marker{});
}

void advise(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice,
            cudaMemLocation place) {
  require(bytes != 0, "The range is empty.");
  require_location_type(place);
  the_device().streams.forbid_unsafe_call();
  const bool is_access =
      advice == cudaMemAdviseSetAccessedBy || advice == cudaMemAdviseUnsetAccessedBy;
  if (is_access || advice == cudaMemAdviseSetPreferredLocation) {
    require(place.type != cudaMemLocationTypeDevice || place.id == 0,
            "The location's id is not that of a GPU.");
  }
  require(!is_access || place.type <= cudaMemLocationTypeHost,
          "This advice is for a GPU or for the host, not for a NUMA node.");
  for (PageHints& page : the_device().buffers.hints_for(pointer, bytes)) {
    if (advice == cudaMemAdviseSetReadMostly || advice == cudaMemAdviseUnsetReadMostly) {
      page.read_mostly = advice == cudaMemAdviseSetReadMostly;
    } else if (advice == cudaMemAdviseSetPreferredLocation) {
      page.preferred = device_at(place);
    } else if (advice == cudaMemAdviseUnsetPreferredLocation) {
      page.preferred = cudaInvalidDeviceId;
    } else {
      require(is_access, "That is not a cudaMemoryAdvise.");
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
    require(attribute >= cudaMemRangeAttributeReadMostly &&
                attribute <= cudaMemRangeAttributeLastPrefetchLocationId,
            "That is not a cudaMemRangeAttribute.");
    unsupported("the NUMA locations of managed memory");
  }
  require(result_bytes == values.size() * sizeof(int), "The attribute has 4 bytes.");
  std::ranges::copy(values, &pointee(static_cast<int*>(result)));
}

}  // namespace

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return api(__func__, [&] {
    forbid_capture_of(this_call().stream(stream));
    the_device().streams.forbid_unsafe_call();
    the_device().buffers.hints_for(pointer, bytes);
    const sim::Allocation& buffer = *the_device().buffers.holding(pointer);
    require(buffer.address == address_of(pointer) && (bytes == 0 || bytes == buffer.bytes),
            "Only a whole allocation can be attached: pass its start, and 0 or its size.");
    require(
        flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle,
        "The flags are not valid.");
    require(flags != cudaMemAttachSingle || this_call().stream(stream).kind != StreamKind::legacy,
            "cudaMemAttachSingle needs a stream other than the default stream.");
    this_call().submit(this_call().stream(stream), Marker{});
  });
}

cudaError_t NEWEST(cudaMemPrefetchAsync, _v2)(const void* pointer, size_t bytes,
                                              cudaMemLocation place, unsigned flags,
                                              cudaStream_t stream) {
  return api(__func__, [&] {
    require(flags == 0, "The flags must be 0.");
    prefetch(pointer, bytes, place, stream);
  });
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
