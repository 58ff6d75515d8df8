/// \file
/// Turns the runtime API's argument types into the device's tasks, for the current call. Streams
/// and graphs share these. Each throws the Failure that NVIDIA's runtime would give.
#pragma once

#include "device/calls/copy_validation.hpp"
#include "device/streams/streams.hpp"
#include "device/work/task.hpp"

#include <cuda_runtime_api.h>

#include <functional>

namespace course::cudart {

inline sim::Dim3 dimensions(dim3 size) { return {size.x, size.y, size.z}; }

/// The box that starts at `position` in a larger one. It must stay inside its rows and slices.
device::PitchedPointer checked_box(const cudaPitchedPtr& whole, const cudaPos& position,
                                   const cudaExtent& box);

device::CopyTask copy_task(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
device::CopyTask copy_task(const cudaMemcpy3DParms& parameters);
device::CopyTask copy_to_symbol_task(const void* symbol, const void* from, std::size_t bytes,
                                     std::size_t offset, cudaMemcpyKind kind);
device::CopyTask copy_from_symbol_task(void* to, const void* symbol, std::size_t bytes,
                                       std::size_t offset, cudaMemcpyKind kind);
device::FillTask fill_task(const cudaPitchedPtr& to, unsigned value, const device::Extent& extent,
                           std::size_t element_bytes = 1);

device::HostTask host_task(std::function<void()> function);
device::HostTask host_task(const cudaHostNodeParams& parameters);

}  // namespace course::cudart

// CUDA 13 gave the plain names of some functions to what CUDA 12 called their _v2 or _v3.
#if CUDART_VERSION >= 13000
#define NEWEST(name, suffix) name
#else
#define NEWEST(name, suffix) name##suffix
#endif
