#include "device/execution/device_runtime.hpp"

#include "device/base/failure.hpp"
#include "device/base/tool.hpp"
#include "device/code/occupancy.hpp"
#include "device/work/launch_shape.hpp"

#include <algorithm>

namespace course::device {
namespace {

/// Once the host has raised a kernel's limit at all, a launch by a kernel may use all there is.
bool may_exceed_limit(const binary::Gpu& gpu, const LoadedKernel& kernel, std::size_t bytes) {
  const std::size_t fixed = kernel.needs().padded_shared_bytes;
  return fixed + kernel.max_dynamic_shared_bytes(gpu) > gpu.shared_bytes_per_block &&
         fixed + bytes <= gpu.shared_bytes_per_block_optin;
}

}  // namespace

sim::LaunchResult DeviceRuntime::run_grid(const sim::Launch& launch, sim::Memory& memory) {
  return settings_.tool != nullptr ? settings_.tool->run(launch, memory, sim::run)
                                   : sim::run(launch, memory);
}

const sim::Kernel* DeviceRuntime::kernel_at(sim::Address address) {
  const auto [entry, is_new] = kernels_.try_emplace(address);
  if (is_new) entry->second = root_.kernel.owner->kernel_at(address);
  return entry->second;
}

const Function* DeviceRuntime::function_of(const sim::Kernel& kernel) {
  const Function*& function = functions_[&kernel];
  if (function != nullptr) return function;
  Library& library = *root_.kernel.function->library;
  const auto known = std::ranges::find(library.functions, kernel.symbol, &Function::symbol);
  // A template that only device code instantiates is not registered.
  return function = known != library.functions.end()
                        ? &*known
                        : &libraries_.add_function(library, kernel.symbol);
}

void DeviceRuntime::fit(sim::Launch& child) {
  const binary::Gpu& gpu = *settings_.gpu;
  try {
    KernelTask task{
        .kernel = libraries_.kernel_to_launch(function_of(*child.kernel), child.block.count()),
        .grid = child.grid,
        .block = child.block,
        .dynamic_shared_bytes = child.dynamic_shared_bytes,
        .api = root_.api};
    if (may_exceed_limit(gpu, task.kernel, task.dynamic_shared_bytes)) {
      task.dynamic_shared_bytes =
          std::min(task.dynamic_shared_bytes, task.kernel.max_dynamic_shared_bytes(gpu));
    }
    fit_to_gpu(gpu, task);
    if (task.cluster || task.kernel.needs().needs_clusters)
      unsupported("thread block clusters in a launch that a kernel makes");
    child.block = task.block;
    child.resident_blocks = task.resident_blocks;
    child.stack = task.kernel.stack_limit(context_.limits[Context::stack_limit]);
  } catch (const Failure& failure) {
    // The device runtime has one error for every limit.
    throw sim::CallFailure{sim::RuntimeError::invalid_configuration, failure.why, failure.cure};
  }
}

sim::KernelAttributes DeviceRuntime::attributes_of(const sim::Kernel& kernel) {
  const binary::Gpu& gpu = *settings_.gpu;
  const LoadedKernel loaded = libraries_.kernel_with_registers(function_of(kernel));
  return {.shared_bytes = loaded.needs().padded_shared_bytes,
          .constant_bytes = loaded.constant_bytes,
          .local_bytes = loaded.local_bytes,
          .max_threads = loaded.max_threads_per_block(gpu),
          .registers = loaded.registers,
          .ptx_version = kernel.virtual_architecture,
          .binary_version = loaded.binary_version(gpu)};
}

int DeviceRuntime::blocks_per_multiprocessor(const sim::Kernel& kernel, int threads,
                                             std::size_t dynamic_shared_bytes) {
  // Unlike the host's runtime, the device's takes no notice of __launch_bounds__.
  return blocks_without_bounds(*settings_.gpu,
                               libraries_.kernel_with_registers(function_of(kernel)), threads,
                               dynamic_shared_bytes);
}

std::optional<int> DeviceRuntime::attribute(int number) {
  if (root_.api->device_attribute == nullptr)
    unsupported("cudaDeviceGetAttribute in a kernel that the runtime API did not launch");
  return root_.api->device_attribute(settings_, number);
}

std::optional<std::size_t> DeviceRuntime::limit(unsigned number) {
  if (number >= context_.limits.size()) return std::nullopt;
  return context_.limits[number];
}

void DeviceRuntime::note_grid(const sim::Launch& launch, const sim::LaunchResult& result) {
  const bool is_family = root_.kernel.needs().calls_runtime;
  if (is_family && !settings_.print_profile) return;
  const auto prediction = timer_.predict(launch.kernel == root_.kernel.code
                                             ? root_.kernel
                                             : libraries_.kernel(function_of(*launch.kernel)),
                                         launch, result);
  if (prediction && !is_family) time_ = prediction->time;
  if (!settings_.print_profile || !result.profile) return;
  profile_totals_.add(*launch.kernel, *result.profile,
                      prediction ? prediction->estimate : estimate::Estimate());
}

}  // namespace course::device
