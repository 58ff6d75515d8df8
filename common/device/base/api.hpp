/// \file
/// What the device needs to know about a C API that calls it.
#pragma once

#include "device/base/error.hpp"

#include <optional>

namespace course::device {

struct Settings;

struct Api {
  int cuda_version = 0;  ///< Of the toolkit that the API is from: 13000 for CUDA 13.0
  /// The error for a grid or a block of an impossible size. It differs between APIs and versions.
  Error bad_launch_shape = Error::invalid_value;
  /// The API's own name and text for an error, which findings quote.
  const char* (*error_name)(Error) = nullptr;
  const char* (*error_text)(Error) = nullptr;
  /// Answers a kernel's cudaDeviceGetAttribute. It gives nothing if there is no such attribute.
  std::optional<int> (*device_attribute)(const Settings&, int) = nullptr;
  /// The driver API leaves it to the program to start it and to make a context current.
  bool is_driver = false;
};

}  // namespace course::device
