/// \file
/// Validates kernel launches, and queues them.
#pragma once

#include "device/calls/api_call.hpp"

#include <cstddef>
#include <optional>
#include <span>

namespace course::device {

/// A launch as the program asks for it.
struct LaunchRequest {
  const void* function = nullptr;  ///< Any name of the kernel that Libraries::function() knows
  sim::Dim3 grid, block;
  std::size_t dynamic_shared_bytes = 0;
  void** arguments = nullptr;  ///< The address of each
  bool cooperative = false;
  /// In place of `arguments`: all of them in one buffer, each at its offset.
  std::optional<std::span<const std::byte>> packed_arguments;
  ClusterRequest cluster;
};

/// Loads the kernel, checks the request against it and the GPU, and copies the arguments. Throws
/// the Failure that CUDA would give.
KernelTask kernel_task(ApiCall& call, const LaunchRequest& request);

/// Queues the kernel_task() of a request.
void launch_kernel(ApiCall& call, const LaunchRequest& request, StreamHandle handle);

}  // namespace course::device
