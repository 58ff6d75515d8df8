#include "binary/driver_support.hpp"

#include "binary/cubin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace course::binary {
namespace {

/// The CUDA version that first supported a compute capability, and those up to the next row's.
struct FirstSupport {
  int architecture;
  int cuda_version;
};

constexpr auto first_support = std::to_array<FirstSupport>({{0, 9000},
                                                            {72, 9020},
                                                            {75, 10000},
                                                            {80, 11000},
                                                            {86, 11010},
                                                            {87, 11040},
                                                            {89, 11080},
                                                            {100, 12080},
                                                            {103, 12090},
                                                            {110, 13000},
                                                            {120, 12080},
                                                            {121, 12090}});
constexpr int first_unreleased_architecture = 122;
constexpr int newest_known_major_version = 13;

/// The CUDA version of the last driver for a GPU that newer drivers have dropped.
std::optional<int> last_driver_for(Architecture gpu) {
  if (gpu.number < 50) return 11040;
  if (gpu.number < 75) return 13000;
  return std::nullopt;
}

std::string cuda_name(int version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

/// The major version of the toolkit that wrote an image, or 0 if the image does not say.
int toolkit_major_version(const Image& image) {
  constexpr int ptx_lag = 4;  // CUDA 13 writes PTX 9.
  if (image.kind == ImageKind::ptx) return image.ptx_version.major_version + ptx_lag;
  return image.kind == ImageKind::cubin ? parse_cubin(image.contents()).toolkit_version / 10 : 0;
}

Selection refusal(LoadError error, std::string reason) {
  return {std::nullopt, error, std::move(reason)};
}

}  // namespace

std::optional<Selection> gpu_unknown_to_driver(Architecture gpu, int driver_version) {
  if (gpu.number >= first_unreleased_architecture) {
    if (driver_version / 1000 > newest_known_major_version) return std::nullopt;
    return refusal(LoadError::no_device, "this GPU needs a newer driver");
  }
  const auto later =
      std::ranges::upper_bound(first_support, gpu.number, {}, &FirstSupport::architecture);
  if (const int first = std::prev(later)->cuda_version; driver_version < first) {
    return refusal(LoadError::no_device,
                   fmt::format("this GPU needs a driver for {} or later", cuda_name(first)));
  }
  if (const auto last = last_driver_for(gpu); last && driver_version > *last) {
    return refusal(LoadError::no_device,
                   fmt::format("drivers after that for {} dropped this GPU", cuda_name(*last)));
  }
  return std::nullopt;
}

std::optional<Selection> runtime_too_new_for_driver(const Binary& file, int driver_version) {
  if (file.kind == FileKind::fatbin || file.kind == FileKind::cubin || file.kind == FileKind::ptx) {
    return std::nullopt;
  }
  // The runtime is at least as new as the newest toolkit that compiled a part of the program.
  int needed = 0;
  for (const Fatbin& fatbin : file.fatbins) {
    if (fatbin.images.empty()) continue;
    needed = std::max(needed, toolkit_major_version(fatbin.images.front()));
  }
  if (driver_version / 1000 >= needed) return std::nullopt;
  return refusal(
      LoadError::insufficient_driver,
      fmt::format("it was built with CUDA {0}, whose runtime needs a driver for {0}.0 or later",
                  needed));
}

std::optional<Selection> image_too_new_for_driver(const Image& image, int driver_version) {
  constexpr int first_with_zstd = 12040;
  if (image.kind == ImageKind::cubin && toolkit_major_version(image) > driver_version / 1000) {
    return refusal(
        LoadError::invalid_kernel_image,
        fmt::format("the {0} cubin is from CUDA {1}, and needs a driver for {1}.0 or later",
                    image.name(), toolkit_major_version(image)));
  }
  if (image.compression == Compression::zstd && driver_version < first_with_zstd) {
    return refusal(LoadError::invalid_kernel_image,
                   fmt::format("{} is compressed with zstd, which needs a driver for {} or later",
                               image.name(), cuda_name(first_with_zstd)));
  }
  return std::nullopt;
}

}  // namespace course::binary
