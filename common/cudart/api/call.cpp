#include "cudart/api/call.hpp"

#include "cudart/scope.hpp"
#include "device/calls/properties.hpp"
#include "device/process/instance.hpp"

#include <link.h>

namespace course::cudart {
namespace {

constexpr device::Api runtime_api{
    .cuda_version = CUDART_VERSION,
    .bad_launch_shape = CUDART_VERSION >= 13000 ? device::Error::invalid_value
                                                : device::Error::invalid_configuration,
    .error_name = [](device::Error error) { return cudaGetErrorName(cudaError_t(error)); },
    .error_text = [](device::Error error) { return cudaGetErrorString(cudaError_t(error)); },
    .device_attribute = device::find_device_attribute};

/// Ends the run if the program has loaded a library that talks to NVIDIA's driver itself.
device::Device& refuse_closed_libraries(device::Device& device) {
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* report) {
        if (const auto name = closed_library(object->dlpi_name)) {
          static_cast<device::Report*>(report)->end_unsupported(std::string(*name));
        }
        return 0;
      },
      &device.report);
  return device;
}

}  // namespace

device::Device& the_device() {
  static device::Device& checked = refuse_closed_libraries(device::process_device());
  return checked;
}

cudaError_t api(std::string_view name, device::FunctionRef body, device::Needs needs,
                const device::CallSite* site) {
  // CUDA 12 has names such as cudaGetDeviceProperties_v2.
  device::ApiCall call(the_device(), runtime_api, name.substr(0, name.find("_v")),
                       site != nullptr ? *site : device::CallSite::here());
  call.per_thread_default_stream = runtime_thread.per_thread_default_stream;
  call.run(needs, body);
  const auto result = static_cast<cudaError_t>(call.result);
  if (call.failed) runtime_thread.last_error = result;
  return result;
}

}  // namespace course::cudart
