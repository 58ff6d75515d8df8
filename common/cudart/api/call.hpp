/// \file
/// How a function of the runtime API becomes a call of the device.
#pragma once

#include "device/calls/api_call.hpp"

#include <cuda_runtime_api.h>

#include <string_view>

namespace course::cudart {

/// What the runtime API keeps for each host thread.
struct RuntimeThread {
  cudaError_t last_error = cudaSuccess;
  bool per_thread_default_stream = false;  ///< True during a call of a _ptsz or _ptds function
};
inline constinit thread_local RuntimeThread runtime_thread;

device::Device& the_device();
/// The call whose body is running.
inline device::ApiCall& this_call() { return *device::ApiCall::active(); }

/// Runs the body of the API function `name`, and returns its result. A failure also becomes the
/// thread's last error. `site` is where the program called, if that is not on the stack.
cudaError_t api(std::string_view name, device::FunctionRef body,
                device::Needs needs = device::Needs::context,
                const device::CallSite* site = nullptr);

}  // namespace course::cudart
