/// \file
/// The compatibility rule: which image the driver loads on a GPU, and why.
#pragma once

#include "binary/fatbin.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace course::binary {

/// What the driver can and may do.
struct Driver {
  bool force_jit = false;                ///< CUDA_FORCE_PTX_JIT=1
  bool disable_jit = false;              ///< CUDA_DISABLE_PTX_JIT=1
  std::optional<PtxVersion> newest_ptx;  ///< Empty for a driver that is new enough for anything

  /// Takes the two switches from the environment.
  static Driver from_environment();
};

/// Reads "12.4" as 12040, the way `cudaDriverGetVersion` gives it.
std::optional<int> parse_cuda_version(std::string_view text);

/// The newest PTX that a driver reads, from its `cudaDriverGetVersion` (12040 is CUDA 12.4).
PtxVersion newest_ptx_of_driver(int cuda_version);

/// Why nothing was loaded. The values are those of `cudaError_t`.
enum class LoadError {
  none = 0,
  insufficient_driver = 35,
  no_device = 100,
  invalid_kernel_image = 200,
  no_kernel_image = 209,
  unsupported_ptx_version = 222,
  jit_disabled = 223,
  symbol_not_found = 500,  ///< What a program built with -rdc gets in place of no_kernel_image
};

/// "cudaErrorNoKernelImageForDevice" and so on.
std::string_view to_string(LoadError error);

/// The driver's choice for one module on one GPU.
struct Selection {
  std::optional<Image> image;  ///< Empty when `error` is set
  LoadError error = LoadError::none;
  std::string reason;  ///< A clause such as "the sm_80 cubin also runs on later 8.x GPUs"

  [[nodiscard]] bool needs_jit() const { return image && image->kind == ImageKind::ptx; }
};

/// Whether this image could run on a GPU of that compute capability.
bool runs_on(const Image& image, Architecture gpu);

/// An exact cubin, else the newest compatible cubin, else the newest usable PTX, else an error.
Selection select_image(const Fatbin& fatbin, Architecture gpu, const Driver& driver = {});

/// The same for a module. With -rdc and no linked cubin, the driver links the objects itself.
Selection select_image(const RegisteredFatbin& module, Architecture gpu, const Driver& driver = {});

}  // namespace course::binary
