#include "device/calls/hints.hpp"

#include "device/calls/capture.hpp"

#include <driver_types.h>

#include <algorithm>
#include <span>

namespace course::device {
namespace {

void require_location_type(Place place) {
  require(place.type != cudaMemLocationTypeInvalid &&
              unsigned(place.type) <= cudaMemLocationTypeHostNumaCurrent,
          "The location's type is not set to a cudaMemLocationType.");
}

int device_at(Place place) {
  require_location_type(place);
  if (place.type != cudaMemLocationTypeDevice) return cudaCpuDeviceId;
  require_device(place.id);
  return place.id;
}

}  // namespace

Place place_of_device(int device) {
  return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

void prefetch(ApiCall& call, const void* pointer, std::size_t bytes, Place place, unsigned flags,
              StreamHandle stream) {
  require(flags == 0, "The flags must be 0.");
  const int device = device_at(place);
  forbid_capture_of(call.stream(stream));
  require(bytes != 0, "The range is empty.");
  for (PageHints& page : call.device.buffers.hints_for(pointer, bytes)) page.prefetched_to = device;
  call.entry().pointer = pointer;
  call.entry().bytes = bytes;
  call.submit(call.stream(stream), Marker{});
}

void advise(ApiCall& call, const void* pointer, std::size_t bytes, int advice, Place place) {
  require(bytes != 0, "The range is empty.");
  require_location_type(place);
  call.device.streams.forbid_unsafe_call();
  const bool is_access =
      advice == cudaMemAdviseSetAccessedBy || advice == cudaMemAdviseUnsetAccessedBy;
  if (is_access || advice == cudaMemAdviseSetPreferredLocation) {
    require(place.type != cudaMemLocationTypeDevice || place.id == 0,
            "The location's id is not that of a GPU.");
  }
  require(!is_access || place.type <= cudaMemLocationTypeHost,
          "This advice is for a GPU or for the host, not for a NUMA node.");
  for (PageHints& page : call.device.buffers.hints_for(pointer, bytes)) {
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

void read_hint(ApiCall& call, void* result, std::size_t result_bytes, int attribute,
               const void* pointer, std::size_t bytes) {
  const auto pages = call.device.buffers.hints_for(pointer, bytes);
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

void attach_to_stream(ApiCall& call, StreamHandle stream, void* pointer, std::size_t bytes,
                      unsigned flags) {
  forbid_capture_of(call.stream(stream));
  call.device.streams.forbid_unsafe_call();
  call.device.buffers.hints_for(pointer, bytes);
  const sim::Allocation& buffer = *call.device.buffers.holding(pointer);
  require(buffer.address == address_of(pointer) && (bytes == 0 || bytes == buffer.bytes),
          "Only a whole allocation can be attached: pass its start, and 0 or its size.");
  require(
      flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle,
      "The flags are not valid.");
  require(flags != cudaMemAttachSingle || call.stream(stream).kind != StreamKind::legacy,
          "cudaMemAttachSingle needs a stream other than the default stream.");
  call.submit(call.stream(stream), Marker{});
}

}  // namespace course::device
