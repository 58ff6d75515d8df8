/// \file
/// What can be learnt about ordinary host memory, of which CUDA keeps no record.
#pragma once

#include "device/host/call_site.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace course::device {

/// A range of bytes does not fit in the heap block, variable or member in which it starts.
struct Overrun {
  std::string what;      ///< "the local variable count"
  std::size_t room = 0;  ///< From the range's start to the end of that, or more if it is not known
  bool is_exact = true;
  /// It runs on over later members of the same struct, as a program may mean it to.
  bool may_be_meant = false;
};

/// Nothing, if the range fits or the size of what holds it is not known. Members are looked at only
/// if the range `is_solid`: rows with gaps between them may well step from struct to struct.
/// `site` is where the calling thread is. Call this under the device's lock.
std::optional<Overrun> find_overrun(std::uintptr_t address, std::size_t bytes, bool is_solid,
                                    const CallSite& site);

/// Whether the page of this address belongs to the process.
bool is_mapped(std::uintptr_t address);

/// Copies from an address that may be wild. False if it is.
bool read_if_readable(std::uintptr_t address, void* to, std::size_t bytes);

}  // namespace course::device
