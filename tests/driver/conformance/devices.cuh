// Starting the driver, its errors, its entry points, and devices.
#pragma once

#include "show.cuh"

inline void error_texts() {
  const char *name = nullptr, *text = nullptr;
  for (int code = 0; code <= 1000; ++code) {
    if (cuGetErrorName(CUresult(code), &name) != CUDA_SUCCESS) continue;
    cuGetErrorString(CUresult(code), &text);
    std::printf("%d %s: %s\n", code, name, text);
  }
  name = text = "kept";
  SHOW(cuGetErrorName(CUresult(12345), &name));
  SHOW(cuGetErrorString(CUresult(12345), &text));
  VALUE(name == nullptr && text == nullptr);
}

inline void before_init() {
  int number = 0;
  unsigned flags = 0;
  CUcontext context = nullptr;
  CUdeviceptr buffer = 0;
  CUmodule module = nullptr;
  CUlibrary library = nullptr;
  SHOW(cuDriverGetVersion(&number));
  SHOW(cuDriverGetVersion(nullptr));
  SHOW(cuDeviceGetCount(&number));
  SHOW(cuDeviceGet(&number, 0));
  SHOW(cuCtxGetCurrent(&context));
  SHOW(cuCtxSetCurrent(nullptr));
  SHOW(cuCtxCreate_v4(&context, nullptr, 0, 0));
  SHOW(cuDevicePrimaryCtxRetain(&context, 0));
  SHOW(cuDevicePrimaryCtxGetState(0, &flags, &number));
  SHOW(cuMemAlloc(&buffer, 4));
  SHOW(cuModuleLoad(&module, "kernels.cubin"));
  SHOW(cuLibraryLoadFromFile(&library, "kernels.cubin", nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cuCtxSynchronize());
  SHOW(cuInit(1));
  SHOW(cuDeviceGetCount(&number));
  SHOW(cuInit(0));
  SHOW(cuInit(0));
  SHOW(cuInit(1));
  SHOW(cuDeviceGetCount(&number));
}

inline void entry_point(const char* name, int version, unsigned long long flags = 0) {
  void* function = &version;
  auto status = CUdriverProcAddressQueryResult(9);
  const CUresult result = cuGetProcAddress(name, &function, version, flags, &status);
  const char* const pointer = function == nullptr ? "null" : function == &version ? "kept" : "set";
  std::printf("%s, version %d, flags %llu: result %d, status %d, %s\n", name, version, flags,
              result, status, pointer);
}

template <class Function>
Function* found(const char* name, int version, unsigned long long flags = 0) {
  void* function = nullptr;
  cuGetProcAddress(name, &function, version, flags, nullptr);
  return reinterpret_cast<Function*>(function);
}

inline void entry_points() {
  entry_point("cuInit", 13000);
  entry_point("cuInit", 2000);
  entry_point("cuInit", 1000);
  entry_point("cuInit", 0);
  entry_point("cuInit", 13010);
  entry_point("cuInit", 99000);
  for (const unsigned long long flags : {1, 2, 3, 4}) entry_point("cuInit", 13000, flags);
  entry_point("cuMemAlloc_v2", 13000);
  entry_point("cuStreamQuery_ptsz", 13000);
  entry_point("cuStreamQuery", 2000, 2);
  entry_point("cuStreamQuery", 7000, 2);
  entry_point("cuMemcpyHtoD", 3020, 2);
  entry_point("cuMemAllocAsync", 11010);
  entry_point("cuMemAllocAsync", 11020);
  entry_point("cuGraphInstantiate", 13000);
  entry_point("cuProfilerStart", 13000);
  entry_point("cuGLGetDevices", 13000);
  entry_point("cuGetExportTable", 13000);
  entry_point("cuNothing", 13000);
  entry_point("", 13000);
  void* function = nullptr;
  SHOW(cuGetProcAddress("cuNothing", &function, 13000, 0, nullptr));
  using FirstForm = CUresult(const char*, void**, int, cuuint64_t);
  SHOW(found<FirstForm>("cuGetProcAddress", 11030)("cuNothing", &function, 13000, 0));
  SHOW(found<FirstForm>("cuGetProcAddress", 11030)("cuMemAllocAsync", &function, 11000, 0));

  // Each version has its own parameters.
  SHOW(found<CUresult(unsigned)>("cuInit", 2000)(0));
  CUcontext context = nullptr;
  SHOW(found<CUresult(CUcontext*, unsigned, int)>("cuCtxCreate", 11000)(&context, 0, 1));
  SHOW(found<CUresult(CUcontext*, unsigned, int)>("cuCtxCreate", 11000)(&context, 0, 0));
  using ThirdForm = CUresult(CUcontext*, void*, int, unsigned, int);
  SHOW(found<ThirdForm>("cuCtxCreate", 12000)(&context, nullptr, 0, 0, 0));
  SHOW(found<CUresult(CUcontext)>("cuCtxDestroy", 2000)(context));
  SHOW(found<CUresult(CUcontext)>("cuCtxSynchronize", 13000)(context = current()));

  // The legacy stream cannot be captured, and a thread's own can.
  using Begin = CUresult(CUstream, CUstreamCaptureMode);
  CUgraph graph = nullptr;
  SHOW(found<Begin>("cuStreamBeginCapture", 13000, 1)(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(found<Begin>("cuStreamBeginCapture", 13000, 2)(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph));

  cudaDriverEntryPointQueryResult status;
  SHOW(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &function, 12000, 0, &status));
  SHOW(reinterpret_cast<CUresult (*)(CUcontext*)>(function)(&context));
  VALUE(status == cudaDriverEntryPointSuccess && context == current());
  SHOW(cudaGetDriverEntryPointByVersion("cuNothing", &function, 12000, 0, &status));
  VALUE(status);
  SHOW(cudaGetDriverEntryPointByVersion("cuMemAllocAsync", &function, 11000, 0, &status));
  VALUE(status);
  SHOW(cudaGetDriverEntryPointByVersion("cuNothing", &function, 12000, 0, nullptr));
  SHOW(cudaGetDriverEntryPointByVersion("cuInit", &function, 99000, 0, &status));
  SHOW(cudaGetDriverEntryPointByVersion("cuInit", &function, 12000, 7, &status));
  SHOW(cudaGetDriverEntryPoint("cuInit", &function, 0, &status));
}

inline void devices() {
  cuInit(0);
  int number = -1, minor = -1;
  char text[64] = "";
  size_t bytes = 0;
  CUuuid uuid;
  SHOW(cuDeviceGetCount(&number));
  VALUE(number);
  SHOW(cuDeviceGetCount(nullptr));
  SHOW(cuDeviceGet(&number, 0));
  VALUE(number);
  SHOW(cuDeviceGet(&number, 1));
  SHOW(cuDeviceGet(&number, -1));
  SHOW(cuDeviceGet(nullptr, 0));
  SHOW(cuDeviceGetName(text, 5, 0));
  VALUE(std::strlen(text));
  SHOW(cuDeviceGetName(nullptr, 64, 0));
  SHOW(cuDeviceGetName(text, 64, 1));
  SHOW(cuDeviceGetUuid(&uuid, 0));
  SHOW(cuDeviceGetUuid(nullptr, 0));
  SHOW(cuDeviceTotalMem(&bytes, 0));
  SHOW(cuDeviceTotalMem(&bytes, 1));
  SHOW(cuDeviceTotalMem(nullptr, 0));
  SHOW(cuDeviceComputeCapability(&number, &minor, 0));
  VALUE(10 * number + minor);
  for (const int attribute :
       {1, 2, 4, 5, 7, 8, 9, 10, 11, 12, 14, 20, 39, 41, 75, 81, 83, 95, 97}) {
    cuDeviceGetAttribute(&number, CUdevice_attribute(attribute), 0);
    std::printf("attribute %d = %d\n", attribute, number);
  }
  SHOW(cuDeviceGetAttribute(&number, CUdevice_attribute(0), 0));
  SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_MAX, 0));
  SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 1));
  SHOW(cuDeviceGetAttribute(nullptr, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
  SHOW(cuDeviceGetPCIBusId(text, 4, 0));
  SHOW(cuDeviceGetPCIBusId(text, 64, 0));
  SHOW(cuDeviceGetByPCIBusId(&number, text));
  SHOW(cuDeviceGetByPCIBusId(&number, "nonsense"));
  SHOW(cuDeviceCanAccessPeer(&number, 0, 0));
  VALUE(number);
  SHOW(cuDeviceCanAccessPeer(&number, 0, 1));
  CUmoduleLoadingMode mode;
  SHOW(cuModuleGetLoadingMode(&mode));
  VALUE(mode);
}
