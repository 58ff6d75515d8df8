/// \file
/// Turns the driver API's descriptions of work into the device's tasks, for the current call.
/// Streams and graphs share these. Each throws the Failure that the driver would give.
#pragma once

#include "device/work/task.hpp"

#include <cuda.h>

namespace course::driver {

device::CopyTask box_task(const CUDA_MEMCPY3D& box);
device::CopyTask rows_task(const CUDA_MEMCPY2D& rows);
device::HostTask host_task(CUhostFn function, void* data);

}  // namespace course::driver
