/// \file
/// How a function of the driver API becomes a call of the device.
#pragma once

#include "device/calls/api_call.hpp"
#include "device/process/instance.hpp"
#include "device/stand_in/per_thread.hpp"

#include <cuda.h>

#include <string_view>

namespace course::driver {

inline device::Device& the_device() { return device::process_device(); }
/// The call whose body is running.
inline device::ApiCall& this_call() { return *device::ApiCall::active(); }
/// True during a call of a _ptsz or _ptds function.
bool& per_thread_flag();

/// Runs the body of the API function `name`, and returns its result.
CUresult api(std::string_view name, device::FunctionRef body,
             device::Needs needs = device::Needs::context);
/// For a call whose handles or pointers say which context it is for, so the thread may have none.
inline CUresult handle_api(std::string_view name, device::FunctionRef body) {
  return api(name, body, device::Needs::working_gpu);
}
/// For a call that needs no context, and works even after a kernel has failed.
inline CUresult device_api(std::string_view name, device::FunctionRef body) {
  return api(name, body, device::Needs::gpu);
}

/// The driver's code for an error of the device.
CUresult result_of(device::Error error);

/// A CUdeviceptr is an integer that holds a pointer.
inline void** as_pointer(CUdeviceptr* place) { return reinterpret_cast<void**>(place); }

}  // namespace course::driver

// The per-thread form of a function. `name` may be a macro of cuda.h for a name with a version.
#define PER_THREAD(name, suffix) PER_THREAD_SYMBOL(name, suffix)
#define PER_THREAD_SYMBOL(name, suffix) \
  EXPORT_AS(name##suffix, course::device::PerThread<name, course::driver::per_thread_flag>::call)

// An earlier form of a function that has the same parameters. `name` is a macro of cuda.h for the
// newest form, and its own spelling is the first form's symbol.
#define ALSO_FIRST_FORM(name)                                                       \
  extern "C" __attribute__((no_sanitize("address", "thread"))) auto find_##name() { \
    return &name;                                                                   \
  }                                                                                 \
  decltype(name) first_##name __asm__(#name) __attribute__((ifunc("find_" #name)));
