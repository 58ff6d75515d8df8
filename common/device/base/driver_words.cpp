#include "device/base/driver_words.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <cctype>
#include <map>

namespace course::device {
namespace {

/// Names that differ in more than their prefix.
std::string driver_name_for(std::string_view name) {
  static const std::map<std::string_view, std::string_view> names{
      {"cudaArraySurfaceLoadStore", "CUDA_ARRAY3D_SURFACE_LDST"},
      {"cudaArrayTextureGather", "CUDA_ARRAY3D_TEXTURE_GATHER"},
      {"cudaDestroySurfaceObject", "cuSurfObjectDestroy"},
      {"cudaDestroyTextureObject", "cuTexObjectDestroy"},
      {"cudaDevAttrMaxAccessPolicyWindowSize", "CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE"},
      {"cudaDevAttrMaxPersistingL2CacheSize", "CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE"},
      {"cudaDevAttrMaxSharedMemoryPerBlockOptin",
       "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"},
      {"cudaDeviceSetLimit", "cuCtxSetLimit"},
      {"cudaDeviceSynchronize", "cuCtxSynchronize"},
      {"cudaErrorNotReady", "CUDA_ERROR_NOT_READY"},
      {"cudaEventDisableTiming", "CU_EVENT_DISABLE_TIMING"},
      {"cudaEventInterprocess", "CU_EVENT_INTERPROCESS"},
      {"cudaEventWaitExternal", "CU_EVENT_WAIT_EXTERNAL"},
      {"cudaFree", "cuMemFree"},
      {"cudaFreeArray", "cuArrayDestroy"},
      {"cudaFreeAsync", "cuMemFreeAsync"},
      {"cudaFreeHost", "cuMemFreeHost"},
      {"cudaFreeMipmappedArray", "cuMipmappedArrayDestroy"},
      {"cudaFuncAttributeMaxDynamicSharedMemorySize",
       "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"},
      {"cudaFuncCache", "CUfunc_cache"},
      {"cudaGetDeviceCount", "cuDeviceGetCount"},
      {"cudaGetSymbolAddress", "cuModuleGetGlobal"},
      {"cudaGraphInstantiateFlagAutoFreeOnLaunch",
       "CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH"},
      {"cudaHostRegister", "cuMemHostRegister"},
      {"cudaHostUnregister", "cuMemHostUnregister"},
      {"cudaLaunchMemSyncDomain", "CUlaunchMemSyncDomain"},
      {"cudaLimitDevRuntimePendingLaunchCount", "CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT"},
      {"cudaLimitMallocHeapSize", "CU_LIMIT_MALLOC_HEAP_SIZE"},
      {"cudaLimitStackSize", "CU_LIMIT_STACK_SIZE"},
      {"cudaMalloc", "cuMemAlloc"},
      {"cudaMalloc3DArray", "cuArray3DCreate"},
      {"cudaMallocArray", "cuArrayCreate"},
      {"cudaMallocAsync", "cuMemAllocAsync"},
      {"cudaMallocHost", "cuMemAllocHost"},
      {"cudaMallocManaged", "cuMemAllocManaged"},
      {"cudaMallocPitch", "cuMemAllocPitch"},
      {"cudaMemAllocationType", "CUmemAllocationType"},
      {"cudaMemAttachSingle", "CU_MEM_ATTACH_SINGLE"},
      {"cudaMemLocationType", "CUmemLocationType"},
      {"cudaMemPoolProps", "CUmemPoolProps"},
      {"cudaMemRangeAttribute", "CUmem_range_attribute"},
      {"cudaMemcpy2DToArray", "cuMemcpy2D"},
      {"cudaMemcpyDefault", "use cuMemcpy"},
      {"cudaMemcpyFromSymbol", "cuMemcpyDtoH"},
      {"cudaMemcpyToSymbol", "cuMemcpyHtoD"},
      {"cudaMemoryAdvise", "CUmem_advise"},
      {"cudaMemset", "cuMemsetD8"},
      {"cudaReadModeElementType", "CU_TRSF_READ_AS_INTEGER"},
      {"cudaReadModeNormalizedFloat", "no CU_TRSF_READ_AS_INTEGER"},
      {"cudaStreamCaptureMode", "CUstreamCaptureMode"},
      {"cudaStreamNonBlocking", "CU_STREAM_NON_BLOCKING"},
      {"cudaSynchronizationPolicy", "CUsynchronizationPolicy"}};
  if (const auto found = names.find(name); found != names.end()) return std::string(found->second);
  constexpr std::string_view alike[] = {"cudaEvent",  "cudaFunc",      "cudaGraph", "cudaLaunch",
                                        "cudaMemcpy", "cudaOccupancy", "cudaStream"};
  const bool is_alike =
      std::ranges::any_of(alike, [&](std::string_view start) { return name.starts_with(start); });
  return is_alike ? "cu" + std::string(name.substr(4)) : std::string(name);
}

bool is_in_name(char letter) {
  return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

}  // namespace

std::string in_driver_words(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if_not(text, is_in_name) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    text.remove_prefix(word.size());
    const bool names_file = text.size() > 1 && text[0] == '.' && is_in_name(text[1]);
    result += word.starts_with("cuda") && !names_file ? driver_name_for(word) : std::string(word);
  }
  return support::replace_all(std::move(result), "The launch reads <<<blocks, threads per block>>>",
                              "The grid's three sizes come first, then the block's");
}

}  // namespace course::device
