/// \file
/// Turns the runtime's descriptions of CUDA arrays and of their copies into the device's, and back.
#pragma once

#include "device/calls/arrays.hpp"

#include <cuda_runtime_api.h>

namespace course::cudart {

inline device::ArrayHandle array_handle(cudaArray_const_t array) {
  return reinterpret_cast<device::ArrayHandle>(const_cast<cudaArray_t>(array));
}
inline device::MipmapHandle mipmap_handle(cudaMipmappedArray_const_t mipmap) {
  return reinterpret_cast<device::MipmapHandle>(const_cast<cudaMipmappedArray_t>(mipmap));
}

/// Throws Failure unless a texture can have such texels.
sim::TexelFormat texel_format(const cudaChannelFormatDesc& channels);
cudaChannelFormatDesc channels_of(sim::TexelFormat format);

/// For a 3D copy of which one side or both are arrays.
device::CopyTask array_copy_task(const cudaMemcpy3DParms& parameters);
/// Rewrites the sides of a copy's parameters that are arrays, which the task has as addresses.
void name_arrays(const device::CopyTask& copy, cudaMemcpy3DParms& parameters);

}  // namespace course::cudart
