// Function attributes and occupancy.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/code/occupancy.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

void set_function_attribute(const void* function, cudaFuncAttribute attribute, int value) {
  const LoadedKernel kernel = the_device().libraries.kernel(function);
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    kernel.set_max_dynamic_shared_bytes(*the_device().settings.gpu, value);
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(value >= -1 && value <= 100, "The carve-out is a percentage, or -1.");
    kernel.function->carveout = value;
  } else {
    require(attribute > cudaFuncAttributePreferredSharedMemoryCarveout &&
                attribute < cudaFuncAttributeMax,
            "There is no such attribute.");
    unsupported("thread block clusters");
  }
}

void count_active_blocks(int* blocks, const void* function, int threads, size_t shared_bytes) {
  const LoadedKernel kernel = the_device().libraries.kernel_with_registers(function);
  require(threads > 0, "A block must have at least one thread.");
  pointee(blocks) =
      blocks_per_multiprocessor(*the_device().settings.gpu, kernel, threads, shared_bytes);
}

}  // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api(__func__, [&] {
    cudaFuncAttributes& result = pointee(attributes);
    const binary::Gpu& gpu = *the_device().settings.gpu;
    const LoadedKernel kernel = the_device().libraries.kernel_with_registers(function);
    result = {};
    result.sharedSizeBytes = kernel.needs().padded_shared_bytes;
    result.constSizeBytes = kernel.constant_bytes;
    result.localSizeBytes = kernel.local_bytes;
    result.maxThreadsPerBlock = kernel.max_threads_per_block(gpu);
    result.numRegs = kernel.registers;
    result.ptxVersion = kernel.code->virtual_architecture;
    result.binaryVersion = kernel.binary_version(gpu);
    result.maxDynamicSharedSizeBytes = static_cast<int>(kernel.max_dynamic_shared_bytes(gpu));
    result.preferredShmemCarveout = kernel.function->carveout;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return api(__func__, [&] { set_function_attribute(function, attribute, value); });
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute,
                                            int value, int device) {
  return api(__func__, [&] {
    require_device(device);
    set_function_attribute(kernel, attribute, value);
  });
}

// These two are hints about speed.
cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache config) {
  return api(__func__, [&] {
    require(unsigned(config) <= cudaFuncCachePreferEqual, "That is not a cudaFuncCache.");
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
  return api(__func__, [&] {
    const auto& parameters = the_device().libraries.kernel(function).code->parameters;
    require(index < parameters.size(), "The kernel has no such parameter.");
    pointee(offset) = parameters[index].offset;
    store_if_wanted(bytes, parameters[index].bytes);
  });
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  return api(__func__, [&] {
    pointee(kernel) = reinterpret_cast<cudaKernel_t>(&the_device().libraries.function(function));
  });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* result, const void* function) {
  return api(__func__, [&] {
    pointee(result) =
        reinterpret_cast<cudaFunction_t>(the_device().libraries.kernel(function).function);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared_bytes) {
  return api(__func__, [&] { count_active_blocks(blocks, function, threads, shared_bytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
  return api(__func__, [&] {
    require(flags <= cudaOccupancyDisableCachingOverride, "The flags are not valid.");
    count_active_blocks(blocks, function, threads, shared_bytes);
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
