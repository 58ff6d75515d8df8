/// \file
/// Turns the runtime API's argument types into the device's tasks, for the current call. Streams
/// and graphs share these. Each throws the Failure that NVIDIA's runtime would give.
#pragma once

#include "device/calls/copy_validation.hpp"
#include "device/streams/streams.hpp"
#include "device/work/task.hpp"

#include <cuda_runtime_api.h>

#include <functional>
#include <vector>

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

/// For a call that a stream does not allow while it is being captured. That spoils the capture.
void forbid_capture_of(device::Stream& stream);

/// Fails unless these describe memory on the machine's one GPU that is not shared with others.
void check_pool_properties(const cudaMemPoolProps& properties);

/// Whether an executable graph can change one memset to the other.
bool can_become(const device::FillTask& before, const device::FillTask& after);

/// A list of nodes to come after. Only plain edges are simulated.
std::vector<cudaGraphNode_t> node_list(const cudaGraphNode_t* nodes, std::size_t count,
                                       const cudaGraphEdgeData* edges = nullptr);

}  // namespace course::cudart

// CUDA 13 gave the plain names of some functions to what CUDA 12 called their _v2 or _v3.
#if CUDART_VERSION >= 13000
#define NEWEST(name, suffix) name
#else
#define NEWEST(name, suffix) name##suffix
#endif
