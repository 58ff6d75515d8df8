#include "cli/binary/target_gpu.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "binary/gpus.hpp"
#include "cli/device.hpp"

namespace course::cli {
namespace {

TargetGpu as_target(const binary::Gpu& gpu) {
  if (gpu.is_future()) return {gpu.architecture, "future", "CC " + gpu.architecture.capability()};
  return {gpu.architecture, gpu.architecture.sm_name(), std::string(gpu.name)};
}

}  // namespace

std::vector<TargetGpu> all_target_gpus() {
  std::vector<TargetGpu> targets;
  for (const auto& gpu : binary::gpus()) targets.push_back(as_target(gpu));
  return targets;
}

TargetGpu find_target_gpu(const std::string& text) {
  if (const auto* gpu = binary::find_gpu(text)) return as_target(*gpu);
  if (const auto other = binary::parse_architecture(text)) return {*other, other->sm_name(), ""};
  if (text != "auto" && text != "gpu" && text != "both" && text != "sim" &&
      !text.starts_with("sim:")) {
    throw std::runtime_error(
        fmt::format("`{}` is not a GPU. Name one such as {}, or `gpu` for your own", text,
                    binary::gpu_choices()));
  }
  const auto [simulated, real] = choose_devices(text);
  if (real) return {real->architecture, real->architecture.sm_name(), real->name};
  return as_target(simulated != nullptr ? *simulated : binary::default_gpu());
}

}  // namespace course::cli
