/// \file
/// The PTX that stands for a chosen image, since the simulator cannot execute SASS.
#pragma once

#include "binary/fatbin.hpp"
#include "binary/listing.hpp"

#include <string>
#include <vector>

namespace course::binary {

/// The PTX of one translation unit.
struct PtxText {
  std::string text;  ///< With `.file` and `.loc` lines if it was built with -lineinfo or -G
  std::string ptxas_options;  ///< Such as "--fmad false"
};

/// The PTX to execute when the driver has chosen `image` from `module`: one text, or one for each
/// object under -rdc. For a cubin this is the PTX it was made from, so `__CUDA_ARCH__` is right.
/// Empty if that is lost: a cubin built without -lineinfo, with no matching PTX beside it.
std::vector<PtxText> executable_ptx(const RegisteredFatbin& module, const Image& image);

/// Every function in that PTX, from each of a file's modules that has an image called `image_name`.
std::vector<Listing> list_executable_ptx(const Binary& binary, std::string_view image_name);

}  // namespace course::binary
