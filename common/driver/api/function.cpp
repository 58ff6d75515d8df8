// Attributes of functions and kernels, and occupancy.
#include "device/calls/functions.hpp"
#include "device/code/occupancy.hpp"
#include "driver/api/call.hpp"
#include "driver/api/kernels.hpp"

using namespace course;
using namespace course::device;
using namespace course::driver;

namespace {

int attribute_of(const Function& function, CUfunction_attribute attribute) {
  require(unsigned(attribute) < CU_FUNC_ATTRIBUTE_MAX, "There is no such attribute.");
  const bool needs_ptxas = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ||
                           attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES ||
                           attribute == CU_FUNC_ATTRIBUTE_NUM_REGS;
  const KernelAttributes kernel = kernel_attributes(this_call(), &function, needs_ptxas);
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return kernel.max_threads_per_block;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      return int(kernel.shared_bytes);
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
      return int(kernel.constant_bytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return int(kernel.local_bytes);
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
      return kernel.registers;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
      return kernel.ptx_architecture;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
      return kernel.binary_architecture;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return kernel.max_dynamic_shared_bytes;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return kernel.carveout;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET:
      return kernel.needs_clusters ? 1 : 0;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
      return int(kernel.required_cluster[attribute - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH]);
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
      return kernel.allows_large_clusters;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      return kernel.cluster_policy;
    default:
      return 0;  // The mode of the cache
  }
}

void suggest_launch(int* blocks, int* threads, CUfunction function, CUoccupancyB2DSize shared_for,
                    size_t shared_bytes, int most_threads, unsigned flags) {
  const LoadedKernel kernel =
      the_device().libraries.kernel_with_registers(&function_or_kernel(function));
  require(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE, "The flags are not valid.");
  require(most_threads >= 0, "The limit on the size of a block is negative.");
  const binary::Gpu& gpu = *the_device().settings.gpu;
  int size = kernel.max_threads_per_block(gpu);
  if (most_threads != 0) size = std::min(size, most_threads);
  // Of the sizes that fill a multiprocessor best, the largest wins.
  int best_size = 0, best_count = 0;
  for (; size > 0; size = (size - 1) / gpu.warp_size * gpu.warp_size) {
    const int count = blocks_per_multiprocessor(
        gpu, kernel, size, shared_for != nullptr ? shared_for(size) : shared_bytes);
    if (count * size <= best_count * best_size) continue;
    best_size = size;
    best_count = count;
  }
  pointee(blocks) = best_count * gpu.multiprocessors;
  pointee(threads) = best_size;
}

}  // namespace

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return handle_api(__func__,
                    [&] { pointee(value) = attribute_of(function_of(function), attribute); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  return device_api(__func__, [&] {
    require_device(device);
    pointee(value) = attribute_of(function_of(kernel), attribute);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return handle_api(__func__, [&] {
    set_kernel_attribute(this_call(), &function_of(function), attribute, value);
  });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device) {
  return device_api(__func__, [&] {
    require_device(device);
    set_kernel_attribute(this_call(), &function_of(kernel), attribute, value);
  });
}

// These three are hints about speed.
CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
  return handle_api(__func__, [&] {
    function_of(function);
    require_cache_preference(config);
  });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
  return device_api(__func__, [&] {
    require_device(device);
    function_of(kernel);
    require_cache_preference(config);
  });
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig) {
  return handle_api(__func__, [&] { function_of(function); });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return handle_api(__func__, [&] { pointee(name) = function_of(function).symbol.c_str(); });
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) {
  return device_api(__func__, [&] { pointee(name) = function_of(kernel).symbol.c_str(); });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return handle_api(__func__, [&] {
    describe_parameter(this_call(), &function_of(function), index, offset, bytes);
  });
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return device_api(__func__, [&] {
    describe_parameter(this_call(), &function_of(kernel), index, offset, bytes);
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return handle_api(__func__, [&] {
    pointee(module) = the_device().modules.module_of(*function_of(function).library);
  });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return device_api(__func__, [&] {
    pointee(library) = function_of(kernel).library->handle;
    if (*library == nullptr) unsupported("a CUlibrary for the kernels that nvcc put in a program");
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return api(__func__, [&] { pointee(function) = function_of(kernel).handle(); });
}

// A function is ready to run as soon as it has a handle.
CUresult cuFuncLoad(CUfunction function) {
  return handle_api(__func__, [&] { function_of(function); });
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction function) {
  return handle_api(__func__, [&] {
    function_of(function);
    pointee(state) = CU_FUNCTION_LOADING_STATE_LOADED;
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  return api(__func__, [&] {
    pointee(blocks) =
        active_blocks(this_call(), &function_or_kernel(function), threads, shared_bytes);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function,
                                                              int threads, size_t shared_bytes,
                                                              unsigned flags) {
  return api(__func__, [&] {
    pointee(blocks) =
        active_blocks(this_call(), &function_or_kernel(function), threads, shared_bytes, flags);
  });
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction function, int blocks,
                                                 int threads) {
  return api(__func__, [&] {
    const LoadedKernel kernel =
        the_device().libraries.kernel_with_registers(&function_or_kernel(function));
    pointee(bytes) =
        available_dynamic_shared_bytes(*the_device().settings.gpu, kernel, blocks, threads);
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads, CUfunction function,
                                          CUoccupancyB2DSize shared_for, size_t shared_bytes,
                                          int most_threads) {
  return api(__func__, [&] {
    suggest_launch(blocks, threads, function, shared_for, shared_bytes, most_threads, 0);
  });
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads, CUfunction function,
                                                   CUoccupancyB2DSize shared_for,
                                                   size_t shared_bytes, int most_threads,
                                                   unsigned flags) {
  return api(__func__, [&] {
    suggest_launch(blocks, threads, function, shared_for, shared_bytes, most_threads, flags);
  });
}
