#include "device/calls/probing.hpp"

namespace course::device {

void forget_history(Device& device) {
  device.queue.wait_for(device.queue.unwaited());
  device.streams.abandon_captures();
  device.kernels.fault.reset();
  device.report.forget();
  device.trace.restart();
  device.injections.clear();
  device.missing_waits.forget();
  device.libraries.forget_warm_kernels();
  device.leaks.excuse_existing();
  device.expected_failures.expect_none();
  device.graph_addresses.forget();
  device.host_timing.forget();
}

bool become_gpu(Device& device, std::string_view name) {
  const binary::Gpu* const gpu = binary::find_gpu(name);
  if (gpu == nullptr && name != "none") return false;
  device.reset(CallSite::here());
  device.settings.has_gpu = gpu != nullptr;
  if (gpu != nullptr) device.settings.gpu = gpu;
  return true;
}

void set_sampling(Device& device, const std::optional<sim::Sampling>& sampling) {
  device.kernels.options.sampled_run =
      sampling ? std::optional(SampledRun(*sampling)) : std::nullopt;
  device.memory.set_sparse(sampling.has_value());
}

sim::Allocation* allocate_sparse(Device& device, std::size_t bytes) {
  device.memory.set_sparse(true);
  sim::Allocation* const allocation =
      device.memory.allocate(bytes, sim::MemoryKind::device, CallSite::here());
  device.memory.set_sparse(device.kernels.options.sampled_run.has_value());
  if (allocation != nullptr) allocation->written.mark(0, bytes);
  return allocation;
}

void free_sparse(Device& device, const void* pointer) {
  device.memory.free(*device.memory.find(address_of(pointer)));
}

}  // namespace course::device
