/// \file
/// What a driver of one version cannot do, whichever image it would choose: drive a GPU that is
/// newer or much older than itself, or serve a newer toolkit. Versions are written as
/// `cudaDriverGetVersion` gives them: 12040 is CUDA 12.4.
#pragma once

#include "binary/compatibility.hpp"

#include <optional>

namespace course::binary {

/// Why this driver does not see that GPU at all, if it does not.
std::optional<Selection> gpu_unknown_to_driver(Architecture gpu, int driver_version);

/// Why host code that was built with this file's toolkit does not start on this driver, if it does
/// not. A file of device code alone has no runtime, and so gets nothing.
std::optional<Selection> runtime_too_new_for_driver(const Binary& file, int driver_version);

/// Why this driver cannot read the image that it has chosen, if it cannot.
std::optional<Selection> image_too_new_for_driver(const Image& image, int driver_version);

}  // namespace course::binary
