/// \file
/// The device's messages name the runtime's functions. A program of the driver API reads the
/// driver's names in their place.
#pragma once

#include <string>
#include <string_view>

namespace course::device {

/// "Call cudaFree" becomes "Call cuMemFree".
std::string in_driver_words(std::string_view text);

/// True for "cuMemAlloc", and false for "cudaMalloc".
constexpr bool is_driver_function(std::string_view name) {
  return name.size() > 2 && name.starts_with("cu") && name[2] >= 'A' && name[2] <= 'Z';
}

}  // namespace course::device
