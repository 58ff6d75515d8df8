// Kernel launches.
#include "device/calls/launch.hpp"
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/launch_attributes.hpp"

#include <array>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

/// What stands between <<< and >>>. Working out a launch's arguments may launch another kernel, so
/// these are kept on a stack.
struct Configuration {
  dim3 grid, block;
  std::size_t dynamic_shared_bytes = 0;
  cudaStream_t stream = nullptr;
  CallSite site;
};
constexpr std::size_t max_nested_launches = 8;
thread_local std::array<Configuration, max_nested_launches> configurations;
thread_local std::size_t configuration_count = 0;
/// The line with the <<<>>>. The launch itself comes from a stub on the kernel's own first line.
thread_local const CallSite* popped_site = nullptr;

cudaError_t launch(const char* name, const void* function, const Configuration& configuration,
                   void** arguments, bool cooperative = false,
                   const cudaLaunchConfig_t& with_attributes = {}) {
  const auto body = [&] {
    this_call().writes_data = true;
    LaunchRequest request{function,
                          dimensions(configuration.grid),
                          dimensions(configuration.block),
                          configuration.dynamic_shared_bytes,
                          arguments,
                          cooperative};
    read_launch_attributes(this_call(), with_attributes.stream, with_attributes.attrs,
                           with_attributes.numAttrs, request);
    launch_kernel(this_call(), request, configuration.stream);
  };
  return api(name, body, Needs::context, std::exchange(popped_site, nullptr));
}

}  // namespace

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t dynamic_shared_bytes,
                                     cudaStream_t stream) {
  configurations[configuration_count++ % max_nested_launches] = {grid, block, dynamic_shared_bytes,
                                                                 stream, CallSite::here()};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* dynamic_shared_bytes,
                                       void* stream) {
  if (configuration_count == 0) {
    return api("a call of a kernel", [] {
      fail(Error::missing_configuration, "It was called as a plain function.",
           "Launch it with <<<blocks, threads>>>, or from a .cpp file with cudaLaunchKernel.");
    });
  }
  const Configuration& top = configurations[--configuration_count % max_nested_launches];
  *grid = top.grid;
  *block = top.block;
  *dynamic_shared_bytes = top.dynamic_shared_bytes;
  *static_cast<cudaStream_t*>(stream) = top.stream;
  popped_site = &top.site;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t dynamic_shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, dynamic_shared_bytes, stream);
}

}  // extern "C"

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t dynamic_shared_bytes, cudaStream_t stream) {
  return launch(__func__, function, {grid, block, dynamic_shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, size_t dynamic_shared_bytes,
                                        cudaStream_t stream) {
  return launch(__func__, function, {grid, block, dynamic_shared_bytes, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  if (config == nullptr) return api(__func__, [&] { pointee(config); });
  return launch(__func__, function,
                {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
                arguments, false, *config);
}
