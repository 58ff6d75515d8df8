// Function attributes and occupancy.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/functions.hpp"
#include "device/code/occupancy.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api(__func__, [&] {
    cudaFuncAttributes& result = pointee(attributes);
    const KernelAttributes kernel = kernel_attributes(this_call(), function);
    result = {};
    result.sharedSizeBytes = kernel.shared_bytes;
    result.constSizeBytes = kernel.constant_bytes;
    result.localSizeBytes = kernel.local_bytes;
    result.maxThreadsPerBlock = kernel.max_threads_per_block;
    result.numRegs = kernel.registers;
    result.ptxVersion = kernel.ptx_architecture;
    result.binaryVersion = kernel.binary_architecture;
    result.maxDynamicSharedSizeBytes = kernel.max_dynamic_shared_bytes;
    result.preferredShmemCarveout = kernel.carveout;
    result.clusterDimMustBeSet = kernel.needs_clusters ? 1 : 0;
    result.requiredClusterWidth = int(kernel.required_cluster[0]);
    result.requiredClusterHeight = int(kernel.required_cluster[1]);
    result.requiredClusterDepth = int(kernel.required_cluster[2]);
    result.nonPortableClusterSizeAllowed = kernel.allows_large_clusters;
    result.clusterSchedulingPolicyPreference = kernel.cluster_policy;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return api(__func__, [&] { set_kernel_attribute(this_call(), function, attribute, value); });
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute,
                                            int value, int device) {
  return api(__func__, [&] {
    require_device(device);
    set_kernel_attribute(this_call(), kernel, attribute, value);
  });
}

// These two are hints about speed.
cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache config) {
  return api(__func__, [&] {
    require_cache_preference(config);
    the_device().libraries.kernel(function);
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig) {
  return api(__func__, [&] { the_device().libraries.kernel(function); });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return api(__func__,
             [&] { pointee(name) = the_device().libraries.function(function).symbol.c_str(); });
}

cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset,
                                 size_t* bytes) {
  return api(__func__, [&] { describe_parameter(this_call(), function, index, offset, bytes); });
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  return api(__func__, [&] {
    pointee(kernel) = reinterpret_cast<cudaKernel_t>(&the_device().libraries.function(function));
  });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* result, const void* function) {
  return api(__func__,
             [&] { pointee(result) = the_device().libraries.kernel(function).function->handle(); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared_bytes) {
  return api(__func__, [&] {
    pointee(blocks) = active_blocks(this_call(), function, threads, shared_bytes);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
  return api(__func__, [&] {
    pointee(blocks) = active_blocks(this_call(), function, threads, shared_bytes, flags);
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* function,
                                                      int blocks, int threads) {
  return api(__func__, [&] {
    const LoadedKernel kernel = the_device().libraries.kernel_with_registers(function);
    pointee(bytes) =
        available_dynamic_shared_bytes(*the_device().settings.gpu, kernel, blocks, threads);
  });
}
