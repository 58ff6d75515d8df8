/// \file
/// Explains host code's crashes on device memory, on freed memory and past the end of a buffer.
#pragma once

#include "device/memory/buffers.hpp"
#include "sim/finding.hpp"

#include <optional>
#include <string_view>

namespace course::device {

/// A segmentation fault in host code.
struct HostFault {
  sim::Address address = 0;
  sim::Location line;
  bool in_copy = false;  ///< The device was copying to or from pageable memory
  /// The allocating call that was storing its new pointer for the program, if one was.
  std::string_view storing_call;
};

/// The mistake that led to the fault, or nothing if CUDA has no part in it.
std::optional<sim::Finding> explain(const HostFault& fault, const sim::Memory& memory,
                                    const Buffers& buffers);

}  // namespace course::device
