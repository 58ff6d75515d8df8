/// \file
/// Checks the pointers and sizes of copies and memsets, for streams and graphs alike. Each function
/// returns a task that can run, or throws the Failure that CUDA would give.
#pragma once

#include "device/calls/api_call.hpp"

#include <cstddef>
#include <string>

namespace course::device {

/// Which way the program says that a copy goes. Numbered as cudaMemcpyKind.
enum class CopyKind { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

/// The start of a box of bytes, as the program gives it.
struct PitchedPointer {
  const void* start = nullptr;
  std::size_t pitch = 0, rows_per_slice = 0;
};

CopyTask copy_task(ApiCall& call, const PitchedPointer& to, const PitchedPointer& from,
                   const Extent& extent, CopyKind kind);
CopyTask copy_task(ApiCall& call, void* to, const void* from, std::size_t bytes, CopyKind kind);
CopyTask copy_to_symbol_task(ApiCall& call, const void* symbol, const void* from, std::size_t bytes,
                             std::size_t offset, CopyKind kind);
CopyTask copy_from_symbol_task(ApiCall& call, void* to, const void* symbol, std::size_t bytes,
                               std::size_t offset, CopyKind kind);
FillTask fill_task(ApiCall& call, const PitchedPointer& to, unsigned value, const Extent& extent,
                   std::size_t element_bytes);

/// What to tell a program that gave this address where memory from CUDA was wanted.
std::string cure_for_host_pointer(ApiCall& call, sim::Address address, std::string usual_cure);

}  // namespace course::device
