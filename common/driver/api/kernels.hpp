/// \file
/// The driver's two kinds of handle for a kernel, and its two ways to pass arguments. Each function
/// throws the Failure that the driver would give.
#pragma once

#include "device/calls/launch.hpp"

#include <cuda.h>

namespace course::driver {

device::Function& function_of(CUfunction handle);
device::Function& function_of(CUkernel handle);
/// For the calls that take a CUkernel in place of a CUfunction too.
device::Function& function_or_kernel(CUfunction handle);

/// The arguments are in `arguments` or in `extra`.
device::LaunchRequest launch_request(CUfunction function, sim::Dim3 grid, sim::Dim3 block,
                                     unsigned shared_bytes, void** arguments, void** extra);

}  // namespace course::driver
