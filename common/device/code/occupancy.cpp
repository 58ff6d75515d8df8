#include "device/code/occupancy.hpp"

#include <cuda_occupancy.h>

#include <algorithm>

namespace course::device {
namespace {

/// The newest GPU that the toolkit's calculator knows. Later ones are taken to be like it.
constexpr int newest_calculated_major = 12;

cudaOccDeviceProp occupancy_properties(const binary::Gpu& gpu) {
  cudaOccDeviceProp properties;
  properties.computeMajor = std::min(gpu.architecture.major_version(), newest_calculated_major);
  properties.computeMinor = gpu.architecture.minor_version();
  properties.maxThreadsPerBlock = gpu.max_threads_per_block;
  properties.maxThreadsPerMultiprocessor = gpu.max_threads_per_sm;
  properties.regsPerBlock = gpu.registers_per_block;
  properties.regsPerMultiprocessor = gpu.registers_per_sm;
  properties.warpSize = gpu.warp_size;
  properties.sharedMemPerBlock = gpu.shared_bytes_per_block;
  properties.sharedMemPerMultiprocessor = gpu.shared_bytes_per_sm;
  properties.numSms = gpu.multiprocessors;
  properties.sharedMemPerBlockOptin = gpu.shared_bytes_per_block_optin;
  properties.reservedSharedMemPerBlock = gpu.reserved_shared_bytes_per_block;
  return properties;
}

cudaOccFuncAttributes occupancy_attributes(const LoadedKernel& kernel, const binary::Gpu& gpu) {
  cudaOccFuncAttributes attributes;
  attributes.maxThreadsPerBlock = kernel.max_threads_per_block(gpu);
  attributes.numRegs = kernel.registers;
  attributes.sharedSizeBytes = kernel.needs().padded_shared_bytes;
  attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  attributes.maxDynamicSharedSizeBytes = kernel.max_dynamic_shared_bytes(gpu);
  attributes.numBlockBarriers = 1;
  return attributes;
}

}  // namespace

int blocks_per_multiprocessor(const binary::Gpu& gpu, const LoadedKernel& kernel, int threads,
                              std::size_t dynamic_shared_bytes) {
  const cudaOccDeviceProp properties = occupancy_properties(gpu);
  const cudaOccFuncAttributes attributes = occupancy_attributes(kernel, gpu);
  cudaOccDeviceState preferences;
  preferences.carveoutConfig = kernel.function->carveout;
  cudaOccResult result{};
  const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &properties, &attributes, &preferences, threads, dynamic_shared_bytes);
  return error == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : 0;
}

int blocks_without_bounds(const binary::Gpu& gpu, LoadedKernel kernel, int threads,
                          std::size_t dynamic_shared_bytes) {
  sim::Kernel unbounded = *kernel.code;
  unbounded.max_threads = 0;
  kernel.code = &unbounded;
  return blocks_per_multiprocessor(gpu, kernel, threads, dynamic_shared_bytes);
}

std::size_t available_dynamic_shared_bytes(const binary::Gpu& gpu, const LoadedKernel& kernel,
                                           int blocks, int threads) {
  require(blocks > 0 && threads > 0 && blocks_per_multiprocessor(gpu, kernel, threads, 0) >= blocks,
          "That many blocks do not fit, even with no dynamic shared memory.");
  const cudaOccDeviceProp properties = occupancy_properties(gpu);
  const cudaOccFuncAttributes attributes = occupancy_attributes(kernel, gpu);
  const cudaOccDeviceState preferences;
  std::size_t bytes = 0;
  cudaOccAvailableDynamicSMemPerBlock(&bytes, &properties, &attributes, &preferences, blocks,
                                      threads);
  return bytes;
}

}  // namespace course::device
