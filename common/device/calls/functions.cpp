#include "device/calls/functions.hpp"

#include "device/calls/cluster_calls.hpp"
#include "device/code/occupancy.hpp"

#include <driver_types.h>

namespace course::device {

KernelAttributes kernel_attributes(ApiCall& call, const void* function, bool exact_registers) {
  const binary::Gpu& gpu = *call.device.settings.gpu;
  Libraries& libraries = call.device.libraries;
  const LoadedKernel kernel =
      exact_registers ? libraries.kernel_with_registers(function) : libraries.kernel(function);
  return {.max_threads_per_block = kernel.max_threads_per_block(gpu),
          .shared_bytes = kernel.needs().padded_shared_bytes,
          .constant_bytes = kernel.constant_bytes,
          .local_bytes = kernel.local_bytes,
          .registers = kernel.registers,
          .ptx_architecture = kernel.code->virtual_architecture,
          .binary_architecture = kernel.binary_version(gpu),
          .max_dynamic_shared_bytes = static_cast<int>(kernel.max_dynamic_shared_bytes(gpu)),
          .carveout = kernel.function->carveout,
          .needs_clusters = kernel.needs().needs_clusters,
          .required_cluster = required_cluster(kernel),
          .allows_large_clusters = kernel.function->allows_large_clusters,
          .cluster_policy = kernel.function->cluster_policy};
}

void set_kernel_attribute(ApiCall& call, const void* function, int attribute, int value) {
  const LoadedKernel kernel = call.device.libraries.kernel(function);
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    kernel.set_max_dynamic_shared_bytes(*call.device.settings.gpu, value);
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(value >= -1 && value <= 100, "The carve-out is a percentage, or -1.");
    kernel.function->carveout = value;
  } else {
    set_cluster_attribute(kernel, attribute, value);
  }
}

void require_cache_preference(int preference) {
  require(unsigned(preference) <= cudaFuncCachePreferEqual, "That is not a cudaFuncCache.");
}

void describe_parameter(ApiCall& call, const void* function, std::size_t index, std::size_t* offset,
                        std::size_t* bytes) {
  const auto& parameters = call.device.libraries.kernel(function).code->parameters;
  require(index < parameters.size(), "The kernel has no such parameter.");
  pointee(offset) = parameters[index].offset;
  store_if_wanted(bytes, parameters[index].bytes);
}

int active_blocks(ApiCall& call, const void* function, int threads, std::size_t shared_bytes,
                  unsigned flags) {
  require(flags <= cudaOccupancyDisableCachingOverride, "The flags are not valid.");
  const LoadedKernel kernel = call.device.libraries.kernel_with_registers(function);
  require(threads > 0, "A block must have at least one thread.");
  return blocks_per_multiprocessor(*call.device.settings.gpu, kernel, threads, shared_bytes);
}

Function& kernel_named(Library& library, const char* name) {
  require(pointee(name) != '\0', "The name is empty.");
  for (Function& function : library.functions) {
    if (function.symbol == name) return function;
  }
  std::string known;
  for (const Function& function : library.functions) known += " " + function.symbol;
  fail(Error::symbol_not_found,
       std::string("There is no ") + name +
           (known.empty() ? ", nor any other kernel." : ". The kernels are:" + known),
       "Give the mangled name, or declare the kernel extern \"C\".");
}

void describe_variable(ApiCall& call, Library& library, const char* name, void** address,
                       std::size_t* bytes) {
  require(address != nullptr || bytes != nullptr, "Both places for results are null.");
  const sim::Allocation& variable = call.device.libraries.variable(library, name);
  store_if_wanted(address, pointer_to(variable.address));
  store_if_wanted(bytes, variable.bytes);
}

}  // namespace course::device
