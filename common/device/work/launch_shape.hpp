/// \file
/// The limits on a launch's grid, block and shared memory, whether the host or a kernel makes it.
#pragma once

#include "device/work/task.hpp"

namespace course::device {

/// Holds the task to the GPU's limits and the kernel's directives, and works out how many of its
/// blocks are resident. It needs the kernel, the shape and the API. Throws Failure.
void fit_to_gpu(const binary::Gpu& gpu, KernelTask& task);

/// The task's grid in the program's own units, which are clusters with `__block_size__`.
sim::Dim3 grid_as_given(const KernelTask& task);

/// Fits a task anew, with another request for clusters. If that throws Failure, it stays as it was.
void change_clusters(const binary::Gpu& gpu, KernelTask& task, const ClusterRequest& request);

}  // namespace course::device
