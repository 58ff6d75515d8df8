#include "cli/device.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "cli/places.hpp"
#include "grading/machine.hpp"

namespace course::cli {
namespace {

struct GpuSearch {
  std::optional<RealGpu> gpu;
  std::string why_none;
};

// The driver is loaded by name, so that the course also starts where there is none.
GpuSearch ask_driver() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == nullptr) return {.why_none = "no NVIDIA driver is installed"};
  const auto call = [&]<typename... Arguments>(const char* name, Arguments... arguments) {
    auto* function = reinterpret_cast<CUresult (*)(Arguments...)>(dlsym(driver, name));
    return function != nullptr && function(arguments...) == CUDA_SUCCESS;
  };

  int version = 0;
  if (call("cuDriverGetVersion", &version) && version / 1000 < CUDA_VERSION / 1000) {
    return {.why_none = fmt::format("the driver is too old for CUDA {}", CUDA_VERSION / 1000)};
  }
  CUdevice device = 0;
  std::array<char, 256> name{};
  int major = 0;
  int minor = 0;
  if (call("cuInit", 0U) && call("cuDeviceGet", &device, 0) &&
      call("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device) &&
      call("cuDeviceGetAttribute", &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) &&
      call("cuDeviceGetAttribute", &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)) {
    int mode = CU_COMPUTEMODE_DEFAULT;
    call("cuDeviceGetAttribute", &mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device);
    return {.gpu = RealGpu{name.data(), {10 * major + minor}, mode != CU_COMPUTEMODE_DEFAULT}};
  }
  return {.why_none = "the driver finds no GPU"};
}

std::string device_or_default(const std::string& text) {
  return text.empty() ? support::environment_variable("COURSE_DEVICE").value_or("auto") : text;
}

}  // namespace

GpuRequest gpu_request(const std::string& text) {
  const std::string device = device_or_default(text);
  if (device == "gpu") return GpuRequest::gpu;
  return device == "both" ? GpuRequest::both : GpuRequest::if_present;
}

Devices choose_devices(std::string text) {
  text = device_or_default(text);
  if (text == "sim") return {};
  if (text.starts_with("sim:")) {
    const std::string name = text.substr(4);
    if (const auto* gpu = binary::find_gpu(name)) return {.simulated = gpu};
    // A target such as sm_90a stands for the one GPU that runs it.
    if (const auto target = binary::parse_architecture(name)) {
      if (const auto* gpu = binary::find_gpu(std::to_string(target->number)))
        return {.simulated = gpu};
    }
    throw std::runtime_error(
        fmt::format("cannot simulate `{}`. Choose from {}", name, binary::gpu_choices()));
  }
  const bool needs_gpu = gpu_request(text) != GpuRequest::if_present;
  if (text != "auto" && !needs_gpu) {
    throw std::runtime_error(fmt::format("`{}` is not a device. Use {}", text, device_help));
  }
  static const GpuSearch search = ask_driver();
  if (needs_gpu && !search.gpu) {
    throw std::runtime_error(
        fmt::format("there is no GPU to use: {}. The device `sim` needs none", search.why_none));
  }
  return {.real = search.gpu};
}

const binary::Gpu* twin_of(const RealGpu& real) {
  const binary::Gpu* const named = binary::find_gpu(support::replace_all(real.name, "NVIDIA", ""));
  return named != nullptr ? named : binary::find_gpu(real.architecture.sm_name());
}

support::Environment simulated_on(const binary::Gpu& gpu) {
  const std::string number = gpu.is_future() ? "future" : gpu.architecture.sm_name();
  return grading::simulator_environment(
      simulator_library(),
      {.gpu = binary::find_gpu(number) == &gpu ? number : std::string(gpu.name)});
}

std::string gpu_label(std::string_view name, binary::Architecture architecture) {
  return fmt::format("{} ({})", name, architecture.sm_name());
}

std::string target_for(const binary::Gpu& gpu) {
  if (gpu.needs_cuda_12() && CUDA_VERSION >= 13000) {
    throw std::runtime_error(fmt::format(
        "CUDA 13 cannot compile for the {} ({}). That takes CUDA 12.9: see docs/setup.md", gpu.name,
        gpu.architecture.sm_name()));
  }
  const auto table = binary::gpus();
  return (gpu.is_future() ? table[table.size() - 2] : gpu).architecture.sm_name();
}

std::string gencode_flag(const std::string& image) {
  return fmt::format("-gencode=arch=compute_{},code={}", image.substr(image.find('_') + 1), image);
}

}  // namespace course::cli
