/// \file
/// Hints about where to keep managed memory. The simulator keeps it in one place, so hints are
/// checked and remembered, and change nothing. The runtime and the driver number them alike.
#pragma once

#include "device/calls/api_call.hpp"

#include <cstddef>

namespace course::device {

/// A cudaMemLocation or a CUmemLocation.
struct Place {
  int type = 0, id = 0;
};
Place place_of(const auto& location) { return {int(location.type), location.id}; }
/// As the calls of CUDA 12 name it: a device's number, or -1 for the host.
Place place_of_device(int device);

void prefetch(ApiCall& call, const void* pointer, std::size_t bytes, Place place, unsigned flags,
              StreamHandle stream);
void advise(ApiCall& call, const void* pointer, std::size_t bytes, int advice, Place place);
void attach_to_stream(ApiCall& call, StreamHandle stream, void* pointer, std::size_t bytes,
                      unsigned flags);

void read_hint(ApiCall& call, void* result, std::size_t result_bytes, int attribute,
               const void* pointer, std::size_t bytes);
void read_hints(ApiCall& call, void** results, const std::size_t* result_bytes,
                const auto* attributes, std::size_t count, const void* pointer, std::size_t bytes) {
  require(results != nullptr && result_bytes != nullptr && attributes != nullptr,
          "A list is null.");
  for (std::size_t i = 0; i < count; ++i) {
    read_hint(call, results[i], result_bytes[i], attributes[i], pointer, bytes);
  }
}

}  // namespace course::device
