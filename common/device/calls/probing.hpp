/// \file
/// What a lesson's checks can do to the device that no CUDA call can. Call these inside
/// Device::enter().
#pragma once

#include "device/device.hpp"

#include <cstddef>
#include <optional>
#include <string_view>

namespace course::device {

/// Runs what is queued, then forgets findings, the trace, errors and which kernels are warm.
void forget_history(Device& device);
/// Resets the device and makes it the GPU of this name. False if the name is unknown.
bool become_gpu(Device& device, std::string_view name);
void set_sampling(Device& device, const std::optional<sim::Sampling>& sampling);
/// Null if this machine has no addresses for it.
sim::Allocation* allocate_sparse(Device& device, std::size_t bytes);
void free_sparse(Device& device, const void* pointer);

}  // namespace course::device
