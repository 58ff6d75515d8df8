// The rules for the device's flags and limits, and for streams and events.
#pragma once

#include "fixtures.cuh"

__global__ void use_heap() { free(malloc(8)); }
__global__ void count_warp_slots(int* out) { asm("mov.u32 %0, %%nwarpid;" : "=r"(*out)); }
__global__ void use_large_frame(int* out, int index) {
  volatile int frame[2000];
  frame[index] = index;
  *out = frame[index];
}

inline size_t limit_of(cudaLimit limit) {
  size_t value = 0;
  cudaDeviceGetLimit(&value, limit);
  return value;
}

inline void try_limit(const char* name, cudaLimit limit, std::initializer_list<size_t> values) {
  for (const size_t value : values) {
    const cudaError_t result = cudaDeviceSetLimit(limit, value);
    std::printf("%s of %zu -> %s, and it is %zu\n", name, value, cudaGetErrorName(result),
                limit_of(limit));
    cudaGetLastError();
  }
}

inline void limit_rules() {
  try_limit("stack", cudaLimitStackSize,
            {0, 1, 16, 17, 1000, 4097, 524288, 1 << 20, SIZE_MAX, 1024});
  try_limit("heap", cudaLimitMallocHeapSize, {0, 1, 4096, 1 << 20, 5000000, 9000001, 64 << 20});
  try_limit("printf", cudaLimitPrintfFifoSize, {0, 1, 4096, 1 << 20, 5000000, 9000001, 64 << 20});
  try_limit("L2 fetch", cudaLimitMaxL2FetchGranularity, {0, 1, 32, 33, 64, 100, 128, 129, 256});
  try_limit("persisting L2", cudaLimitPersistingL2CacheSize, {0, size_t{1} << 30});
  try_limit("pending launches", cudaLimitDevRuntimePendingLaunchCount, {0, 1, 100, 4096});
  SHOW(cudaDeviceSetLimit(numbered<cudaLimit>(99), 1));
  SHOW(cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
  int* d;
  cudaMalloc(&d, 4);
  LAUNCH(count_warp_slots<<<1, 1>>>(d));
  VALUE(read(d));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
  LAUNCH(use_large_frame<<<1, 1>>>(d, 1));
  VALUE(limit_of(cudaLimitStackSize));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
  VALUE(limit_of(cudaLimitStackSize));
  LAUNCH(use_heap<<<1, 1>>>());
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, limit_of(cudaLimitMallocHeapSize)));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 32 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  SHOW(cudaDeviceReset());
  VALUE(limit_of(cudaLimitStackSize));
  VALUE(limit_of(cudaLimitMallocHeapSize));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  cudaFuncAttributes attributes;
  SHOW(cudaFuncGetAttributes(&attributes, say));
  SHOW(cudaFuncGetAttributes(&attributes, use_heap));
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 24 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 24 << 20));
  LAUNCH(insist<<<1, 1>>>(1));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
  SHOW(cudaDeviceReset());
  LAUNCH(say<<<1, 1>>>(1));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, limit_of(cudaLimitPrintfFifoSize)));
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 32 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
}

inline void device_rules() {
  int n = 0, zero = 0, one = 1;
  unsigned flags = 0;
  char text[32];
  for (const unsigned wanted : {0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128, 256}) {
    const cudaError_t result = cudaSetDeviceFlags(wanted);
    cudaGetDeviceFlags(&flags);
    std::printf("flags %u -> %s, and they are %u\n", wanted, cudaGetErrorName(result), flags);
    cudaGetLastError();
  }
  SHOW(cudaGetDeviceFlags(nullptr));
  SHOW(cudaInitDevice(0, 0, 0));
  SHOW(cudaInitDevice(0, 0, 2));
  SHOW(cudaInitDevice(0, 3, cudaInitDeviceFlagsAreValid));
  SHOW(cudaInitDevice(0, 1024, 0));
  SHOW(cudaInitDevice(-1, 0, 0));
  SHOW(cudaSetValidDevices(nullptr, 0));
  SHOW(cudaSetValidDevices(nullptr, 1));
  SHOW(cudaSetValidDevices(&zero, 1));
  SHOW(cudaSetValidDevices(&zero, -1));
  SHOW(cudaSetValidDevices(&one, 1));
  SHOW(cudaChooseDevice(&n, nullptr));
  SHOW(cudaDeviceGetPCIBusId(text, 0, 0));
  SHOW(cudaDeviceGetPCIBusId(text, 5, 0));
  SHOW(cudaDeviceGetPCIBusId(text, 13, 0));
  SHOW(cudaDeviceGetPCIBusId(nullptr, 32, 0));
  SHOW(cudaDeviceGetPCIBusId(text, 32, 1));
  SHOW(cudaDeviceGetByPCIBusId(&n, "nonsense"));
  SHOW(cudaDeviceGetByPCIBusId(&n, "00ff:ff:1f.0"));
  SHOW(cudaDeviceGetByPCIBusId(&n, nullptr));
  SHOW(cudaDeviceCanAccessPeer(&n, 0, 0));
  SHOW(cudaDeviceCanAccessPeer(&n, 0, 1));
  SHOW(cudaDeviceCanAccessPeer(nullptr, 0, 0));
  SHOW(cudaDeviceGetAttribute(&n, numbered<cudaDeviceAttr>(0), 0));
  SHOW(cudaDeviceGetAttribute(&n, numbered<cudaDeviceAttr>(9999), 0));
  SHOW(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, -1));
  SHOW(cudaGetDeviceProperties(nullptr, 0));
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferEqual));
  SHOW(cudaDeviceSetCacheConfig(numbered<cudaFuncCache>(4)));
  SHOW(cudaDeviceGetCacheConfig(nullptr));
  SHOW(cudaDriverGetVersion(nullptr));
  SHOW(cudaRuntimeGetVersion(nullptr));
  SHOW(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
  SHOW(cudaDeviceGraphMemTrim(1));
}

inline void stream_rules() {
  const Fixtures f;
  cudaStream_t s;
  cudaEvent_t e;
  for (const unsigned flags : {0, 1, 2, 3, 4, 5, 6, 7, 8}) {
    std::printf("event flags %u -> %s\n", flags,
                cudaGetErrorName(cudaEventCreateWithFlags(&e, flags)));
    cudaGetLastError();
  }
  SHOW(cudaEventCreate(nullptr));
  SHOW(cudaEventQuery(nullptr));
  SHOW(cudaEventSynchronize(nullptr));
  SHOW(cudaEventRecordWithFlags(f.event, f.stream, cudaEventRecordExternal));
  SHOW(cudaEventRecordWithFlags(f.event, f.stream, 2));
  SHOW(cudaStreamWaitEvent(f.stream, f.event, cudaEventWaitExternal));
  SHOW(cudaStreamWaitEvent(f.stream, f.event, 2));
  SHOW(cudaStreamWaitEvent(f.stream, nullptr));
  float ms;
  SHOW(cudaEventElapsedTime(&ms, nullptr, f.event));
  SHOW(cudaEventElapsedTime(&ms, f.event, nullptr));
  SHOW(cudaStreamCreateWithFlags(&s, 2));
  SHOW(cudaStreamCreateWithPriority(&s, 2, 0));
  SHOW(cudaStreamCreateWithPriority(nullptr, 0, 0));
  SHOW(cudaStreamCreateWithPriority(&s, 0, 100));
  SHOW(cudaStreamDestroy(cudaStreamLegacy));
  SHOW(cudaStreamGetFlags(s, nullptr));
  SHOW(cudaStreamGetPriority(s, nullptr));
  SHOW(cudaStreamGetId(s, nullptr));
  SHOW(cudaStreamAddCallback(s, nullptr, nullptr, 0));
  SHOW(cudaStreamAddCallback(s, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));

  cudaStreamAttrValue value{};
  for (int id = 0; id < 18; ++id) {
    value = {};
    const cudaError_t got = cudaStreamGetAttribute(s, numbered<cudaStreamAttrID>(id), &value);
    const cudaError_t set = cudaStreamSetAttribute(s, numbered<cudaStreamAttrID>(id), &value);
    std::printf("stream attribute %d: get %s, set %s\n", id, cudaGetErrorName(got),
                cudaGetErrorName(set));
    cudaGetLastError();
  }
  const auto set_window = [&](size_t bytes, float ratio, int hit, int miss) {
    value.accessPolicyWindow = {f.device, bytes, ratio, numbered<cudaAccessProperty>(hit),
                                numbered<cudaAccessProperty>(miss)};
    return cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &value);
  };
  SHOW(set_window(4096, 1.0f, 2, 1));
  SHOW(set_window(4096, 1.5f, 2, 1));
  SHOW(set_window(4096, -0.5f, 2, 1));
  SHOW(set_window(4096, 0.5f, 3, 1));
  SHOW(set_window(4096, 0.5f, 1, 2));
  SHOW(set_window(size_t{1} << 30, 0.5f, 2, 1));
  SHOW(set_window(0, 0.0f, 0, 0));
  SHOW(set_window(64 << 20, 0.5f, 2, 1));
  const auto set_policy = [&](int policy) {
    value.syncPolicy = numbered<cudaSynchronizationPolicy>(policy);
    return cudaStreamSetAttribute(s, cudaStreamAttributeSynchronizationPolicy, &value);
  };
  SHOW(set_policy(0));
  SHOW(set_policy(4));
  SHOW(set_policy(5));
  value.priority = -2;
  SHOW(cudaStreamSetAttribute(s, cudaStreamAttributePriority, &value));
  int priority = 0;
  SHOW(cudaStreamGetPriority(s, &priority));
  VALUE(priority);
}
