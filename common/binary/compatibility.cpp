#include "binary/compatibility.hpp"

#include "support/scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace course::binary {
namespace {

bool switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == "1";
}

/// Cubins for Jetson boards are not compatible with desktop GPUs, nor with each other.
bool is_tegra(Architecture architecture) {
  constexpr std::array tegra{53, 62, 72, 87, 101, 110};
  return std::ranges::find(tegra, architecture.number) != tegra.end();
}

/// The newest image of a kind that can run. At the same number, `a` beats `f` beats plain.
const Image* best_image(const Fatbin& fatbin, ImageKind kind, Architecture gpu) {
  const Image* best = nullptr;
  for (const auto& image : fatbin.images) {
    if (image.kind != kind || !runs_on(image, gpu)) continue;
    if (best == nullptr || image.architecture > best->architecture) best = &image;
  }
  return best;
}

std::string why_no_cubin(const Fatbin& fatbin, Architecture gpu, const Driver& driver) {
  if (driver.force_jit) return "CUDA_FORCE_PTX_JIT=1 rules out cubins";
  const auto is_cubin = [](const Image& image) { return image.kind == ImageKind::cubin; };
  if (std::ranges::none_of(fatbin.images, is_cubin)) return "there is no cubin";
  return fmt::format("no cubin fits {}", gpu.capability());
}

std::string why_no_ptx(const Fatbin& fatbin, Architecture gpu) {
  const Image* oldest = nullptr;
  for (const auto& image : fatbin.images) {
    if (image.kind != ImageKind::ptx) continue;
    if (oldest == nullptr || image.architecture < oldest->architecture) oldest = &image;
  }
  if (oldest == nullptr) return "there is no PTX";
  const Architecture target = oldest->architecture;
  if (target.number > gpu.number) {
    return fmt::format("{} PTX needs {} or later", oldest->name(), target.capability());
  }
  if (target.variant == Variant::family) {
    return fmt::format("{} PTX is for {}.x alone", oldest->name(), target.major_version());
  }
  return fmt::format("{} PTX is for {} alone", oldest->name(), target.capability());
}

Selection load_cubin(const Image& cubin, Architecture gpu) {
  if (cubin.architecture.number == gpu.number) {
    return {cubin, LoadError::none, fmt::format("the {} cubin is an exact match", cubin.name())};
  }
  return {
      cubin, LoadError::none,
      fmt::format("the {} cubin also runs on later {}.x GPUs", cubin.name(), gpu.major_version())};
}

Selection compile_ptx(const Image& ptx, const std::string& no_cubin, const Driver& driver) {
  if (driver.disable_jit) {
    return {
        std::nullopt, LoadError::jit_disabled,
        fmt::format("{}, and CUDA_DISABLE_PTX_JIT=1 rules out the {} PTX", no_cubin, ptx.name())};
  }
  if (driver.newest_ptx && ptx.ptx_version > *driver.newest_ptx) {
    return {std::nullopt, LoadError::unsupported_ptx_version,
            fmt::format("{}, and the {} PTX is version {} but this driver reads up to {}", no_cubin,
                        ptx.name(), ptx.ptx_version.name(), driver.newest_ptx->name())};
  }
  return {ptx, LoadError::none,
          fmt::format("{}, so the driver compiles the {} PTX", no_cubin, ptx.name())};
}

Selection fall_back_on_ptx(const Fatbin& fatbin, Architecture gpu, const Driver& driver,
                           const std::string& no_cubin) {
  if (const Image* ptx = best_image(fatbin, ImageKind::ptx, gpu))
    return compile_ptx(*ptx, no_cubin, driver);
  return {std::nullopt, LoadError::no_kernel_image,
          fmt::format("{}, and {}", no_cubin, why_no_ptx(fatbin, gpu))};
}

}  // namespace

Driver Driver::from_environment() {
  return {switched_on("CUDA_FORCE_PTX_JIT"), switched_on("CUDA_DISABLE_PTX_JIT"), std::nullopt};
}

std::optional<int> parse_cuda_version(std::string_view text) {
  const int major_version = support::take_number(text).value_or(0);
  if (major_version < 9 || major_version > 99 || !text.starts_with('.')) return std::nullopt;
  text.remove_prefix(1);
  const int minor_version = support::take_number(text).value_or(-1);
  if (minor_version < 0 || minor_version > 99 || !text.empty()) return std::nullopt;
  return major_version * 1000 + minor_version * 10;
}

PtxVersion newest_ptx_of_driver(int cuda_version) {
  const int major_version = cuda_version / 1000;
  const int minor_version = cuda_version % 1000 / 10;
  // PTX is four major versions behind CUDA. CUDA 12.6 brought no new PTX, so later 12.x lag by one.
  const bool lags = major_version == 12 && minor_version >= 6;
  return {major_version - 4, lags ? minor_version - 1 : minor_version};
}

std::string_view to_string(LoadError error) {
  switch (error) {
    case LoadError::none:
      return "cudaSuccess";
    case LoadError::insufficient_driver:
      return "cudaErrorInsufficientDriver";
    case LoadError::no_device:
      return "cudaErrorNoDevice";
    case LoadError::invalid_kernel_image:
      return "cudaErrorInvalidKernelImage";
    case LoadError::no_kernel_image:
      return "cudaErrorNoKernelImageForDevice";
    case LoadError::unsupported_ptx_version:
      return "cudaErrorUnsupportedPtxVersion";
    case LoadError::jit_disabled:
      return "cudaErrorJitCompilationDisabled";
    case LoadError::symbol_not_found:
      return "cudaErrorSymbolNotFound";
  }
  return "cudaErrorUnknown";
}

bool runs_on(const Image& image, Architecture gpu) {
  const Architecture target = image.architecture;
  if (image.kind == ImageKind::lto_ir || target.number > gpu.number) return false;
  if (target.number == gpu.number) return true;
  if (target.variant == Variant::specific) return false;
  if (image.kind == ImageKind::ptx && target.variant == Variant::plain) return true;
  return target.major_version() == gpu.major_version() && !is_tegra(target) && !is_tegra(gpu);
}

Selection select_image(const Fatbin& fatbin, Architecture gpu, const Driver& driver) {
  const Image* cubin = driver.force_jit ? nullptr : best_image(fatbin, ImageKind::cubin, gpu);
  if (cubin != nullptr) return load_cubin(*cubin, gpu);
  return fall_back_on_ptx(fatbin, gpu, driver, why_no_cubin(fatbin, gpu, driver));
}

Selection select_image(const RegisteredFatbin& module, Architecture gpu, const Driver& driver) {
  Selection linked = select_image(module.fatbin, gpu, driver);
  if (linked.image || module.objects.empty()) return linked;

  // A device link for the wrong architecture leaves the objects' cubins for the driver to link.
  const auto cubin_of = [&](const Fatbin& object) {
    return best_image(object, ImageKind::cubin, gpu);
  };
  if (!driver.force_jit && std::ranges::all_of(module.objects, cubin_of)) {
    const Image& cubin = *cubin_of(module.objects.front());
    return {cubin, LoadError::none,
            fmt::format("no linked cubin fits {}, so the driver links the objects' {} cubins",
                        gpu.capability(), cubin.name())};
  }

  // Failing that, it links whichever objects have PTX that fits. That never fails for want of an
  // image: the kernels of the other objects are just not there.
  std::optional<Selection> best;
  const auto no_cubin = why_no_cubin(module.fatbin, gpu, driver);
  for (const auto& object : module.objects) {
    Selection choice = fall_back_on_ptx(object, gpu, driver, no_cubin);
    if (choice.image) return choice;
    if (!best || best->error == LoadError::no_kernel_image) best = std::move(choice);
  }
  if (best->error == LoadError::no_kernel_image) best->error = LoadError::symbol_not_found;
  return *best;
}

}  // namespace course::binary
