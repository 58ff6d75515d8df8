/// \file
/// The limits on a launch's grid, block and shared memory, whether the host or a kernel makes it.
#pragma once

#include "device/work/task.hpp"

namespace course::device {

/// Holds the task to the GPU's limits and the kernel's directives, and works out how many of its
/// blocks are resident. It needs the kernel, the shape and the API. Throws Failure.
void fit_to_gpu(const binary::Gpu& gpu, KernelTask& task);

}  // namespace course::device
