// Contexts: the stack of each thread, the primary context, and what the runtime makes of them.
#pragma once

#include <pthread.h>

#include "show.cuh"

/// Calls of every family, to see which of them need a context.
inline void calls_that_may_need_a_context() {
  int number = 0;
  unsigned flags = 0;
  size_t bytes = 0;
  CUdeviceptr buffer = 0;
  void* host = nullptr;
  CUstream stream = nullptr;
  CUevent event = nullptr;
  CUmodule module = nullptr;
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  CUfunction function = nullptr;
  CUgraph graph = nullptr;
  CUmemoryPool pool = nullptr;
  CUlinkState link = nullptr;
  SHOW(cuCtxGetDevice(&number));
  SHOW(cuCtxGetFlags(&flags));
  SHOW(cuCtxGetApiVersion(nullptr, &flags));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE));
  SHOW(cuCtxGetStreamPriorityRange(&number, &number));
  SHOW(cuMemAlloc(&buffer, 4));
  SHOW(cuMemFree(0));
  SHOW(cuMemAllocHost(&host, 4));
  SHOW(cuMemGetInfo(&bytes, &bytes));
  SHOW(cuStreamCreate(&stream, 0));
  SHOW(cuStreamSynchronize(nullptr));
  SHOW(cuEventCreate(&event, 0));
  SHOW(cuModuleLoad(&module, "kernels.cubin"));
  SHOW(cuLinkCreate(0, nullptr, nullptr, &link));
  SHOW(cuLibraryLoadFromFile(&library, "kernels.cubin", nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cuLibraryGetKernel(&kernel, library, "fill"));
  SHOW(cuKernelGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel, 0));
  SHOW(cuKernelGetFunction(&function, kernel));
  SHOW(cuLibraryGetGlobal(&buffer, &bytes, library, "counter"));
  SHOW(cuLibraryUnload(library));
  SHOW(cuGraphCreate(&graph, 0));
  SHOW(cuDeviceGetDefaultMemPool(&pool, 0));
  SHOW(cuPointerGetAttribute(&number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CUdeviceptr(&number)));
}

inline void no_context() {
  cuInit(0);
  CUcontext context = nullptr;
  SHOW(cuCtxGetCurrent(&context));
  VALUE(context == nullptr);
  SHOW(cuCtxPopCurrent(&context));
  calls_that_may_need_a_context();
}

// Handles know their context, so many calls work in a thread that has none.
inline void handles_without_context() {
  Bench bench;
  CUevent event = nullptr;
  CUdeviceptr other = 0, base = 0;
  CUfunction function = nullptr;
  void* host = nullptr;
  int number = 0;
  cuEventCreate(&event, 0);
  cuMemAlloc(&other, 4);
  cuMemAllocHost(&host, 4);
  SHOW(cuCtxPopCurrent(nullptr));
  SHOW(launch(bench.fill, 1, bench.arguments));
  SHOW(launch(bench.fill, 1, bench.arguments, bench.stream));
  SHOW(cuMemsetD8(bench.buffer, 0, 4));
  SHOW(cuMemsetD8Async(bench.buffer, 0, 4, bench.stream));
  SHOW(cuMemcpyDtoH(host, bench.buffer, 4));
  SHOW(cuMemcpyDtoHAsync(host, bench.buffer, 4, bench.stream));
  SHOW(cuEventRecord(event, bench.stream));
  SHOW(cuEventRecord(event, nullptr));
  SHOW(cuStreamWaitEvent(bench.stream, event, 0));
  SHOW(cuEventSynchronize(event));
  SHOW(cuEventQuery(event));
  SHOW(cuStreamSynchronize(bench.stream));
  SHOW(cuStreamQuery(bench.stream));
#if CUDA_VERSION >= 13000
  SHOW(cuCtxSynchronize_v2(bench.context));
#endif
  SHOW(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, bench.fill));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, bench.fill, 32, 0));
  SHOW(cuModuleGetFunction(&function, bench.module, "count"));
  SHOW(cuModuleGetGlobal(&base, nullptr, bench.module, "counter"));
  SHOW(cuMemGetAddressRange(&base, nullptr, other));
  SHOW(cuPointerGetAttribute(&number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, other));
  SHOW(cuMemFree(other));
  SHOW(cuMemFreeHost(host));
  SHOW(cuEventDestroy(event));
  SHOW(cuStreamDestroy(bench.stream));
  SHOW(cuModuleUnload(bench.module));
  SHOW(cuCtxDestroy(bench.context));
}

inline void in_another_thread(void (*body)(void*), void* argument) {
  pthread_t thread;
  pthread_create(&thread, nullptr, reinterpret_cast<void* (*)(void*)>(body), argument);
  pthread_join(thread, nullptr);
}

inline void context_stack() {
  cuInit(0);
  CUcontext popped = nullptr;
  unsigned flags = 0;
  size_t bytes = 0;
  SHOW(cuCtxCreate_v4(nullptr, nullptr, 0, 0));
  SHOW(cuCtxCreate_v4(&popped, nullptr, 0, 1));
  SHOW(cuCtxCreate_v4(&popped, nullptr, 3, 0));
  SHOW(cuCtxCreate_v4(&popped, nullptr, 0x100, 0));
  CUcontext first = new_context();
  SHOW(cuCtxGetFlags(&flags));
  VALUE(flags);
  SHOW(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2040));
  CUcontext second = new_context(CU_CTX_SCHED_BLOCKING_SYNC | CU_CTX_MAP_HOST);
  VALUE(current() == second);
  SHOW(cuCtxGetFlags(&flags));
  VALUE(flags);
  SHOW(cuCtxSetFlags(CU_CTX_SCHED_YIELD));
  SHOW(cuCtxGetFlags(&flags));
  VALUE(flags);
  SHOW(cuCtxSetFlags(3));
  SHOW(cuCtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE));
  VALUE(bytes);
  SHOW(cuCtxGetLimit(&bytes, CUlimit(99)));
  SHOW(cuCtxSetLimit(CUlimit(99), 1));
  SHOW(cuCtxSetCacheConfig(CUfunc_cache(9)));
  SHOW(cuCtxGetApiVersion(first, &flags));
  VALUE(flags);
  SHOW(cuCtxPushCurrent(nullptr));
  SHOW(cuCtxPushCurrent(first));
  SHOW(cuCtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE));
  VALUE(bytes);
  SHOW(cuCtxPopCurrent(&popped));
  VALUE(popped == first && current() == second);
  SHOW(cuCtxSetCurrent(first));
  SHOW(cuCtxSetCurrent(nullptr));
  VALUE(current() == first);
  SHOW(cuCtxPushCurrent(second));
  SHOW(cuCtxGetCurrent(nullptr));
  in_another_thread([](void*) { VALUE(current() == nullptr); }, nullptr);
  SHOW(cuCtxDestroy(second));
  VALUE(current() == first);
  SHOW(cuCtxDestroy(nullptr));
  in_another_thread([](void* context) { SHOW(cuCtxDestroy(CUcontext(context))); }, first);
  VALUE(current() == first);
  CUdeviceptr buffer = 0;
  int device = 0;
  SHOW(cuMemAlloc(&buffer, 4));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxGetDevice(&device));
  SHOW(cudaDeviceSynchronize());
  SHOW(cuCtxPopCurrent(&popped));
  VALUE(current() == nullptr);
}

inline void primary_state() {
  unsigned flags = 0;
  int active = 0;
  cuDevicePrimaryCtxGetState(0, &flags, &active);
  std::printf("primary context: flags %u, active %d\n", flags, active);
}

inline void primary_context() {
  cuInit(0);
  CUcontext primary = nullptr, again = nullptr;
  CUdeviceptr buffer = 0;
  unsigned flags = 0;
  primary_state();
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuDevicePrimaryCtxReset(0));
  SHOW(cuDevicePrimaryCtxSetFlags(0, 3));
  SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST));
  SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  SHOW(cuDevicePrimaryCtxRetain(&primary, 1));
  SHOW(cuDevicePrimaryCtxRetain(nullptr, 0));
  SHOW(cuDevicePrimaryCtxRetain(&primary, 0));
  primary_state();
  VALUE(current() == nullptr);
  SHOW(cuDevicePrimaryCtxRetain(&again, 0));
  VALUE(again == primary);
  SHOW(cuCtxSetCurrent(primary));
  SHOW(cuCtxGetFlags(&flags));
  VALUE(flags);
  SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_SPIN));
  SHOW(cuMemAlloc(&buffer, 4));
  SHOW(cuCtxDestroy(primary));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuMemsetD8(buffer, 0, 4));
  SHOW(cuDevicePrimaryCtxRelease(0));
  primary_state();
  VALUE(current() == primary);
  SHOW(cuMemAlloc(&buffer, 4));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuCtxSetCurrent(primary));
  SHOW(cuDevicePrimaryCtxRetain(&again, 0));
  VALUE(again == primary);
  SHOW(cuMemAlloc(&buffer, 4));
  SHOW(cuDevicePrimaryCtxReset(0));
  primary_state();
  SHOW(cuMemAlloc(&buffer, 4));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuDevicePrimaryCtxRelease(0));
}

inline void runtime_first() {
  int number = 0;
  SHOW(cudaGetDeviceCount(&number));
  SHOW(cuDeviceGetCount(&number));
  VALUE(current() == nullptr);
  primary_state();
  SHOW(cudaSetDevice(0));
  primary_state();
  CUcontext primary = nullptr;
  SHOW(cuDevicePrimaryCtxRetain(&primary, 0));
  VALUE(current() == primary);
  SHOW(cuDevicePrimaryCtxRelease(0));
  primary_state();
  in_another_thread(
      [](void* context) {
        CUdeviceptr buffer = 0;
        SHOW(cuMemAlloc(&buffer, 4));
        SHOW(cudaFree(nullptr));
        VALUE(current() == context);
      },
      primary);

  int* data = nullptr;
  cudaMalloc(&data, 128);
  CUfunction function = nullptr;
  CUmodule module = nullptr;
  CUstream stream = nullptr;
  SHOW(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(runtime_fill)));
  SHOW(cuFuncGetModule(&module, function));
  SHOW(cudaStreamCreate(&stream));
  int value = 9;
  void* arguments[] = {&data, &value};
  SHOW(launch(function, 32, arguments, stream));
  VALUE(word_at(CUdeviceptr(data + 31)));
  SHOW(launch(reinterpret_cast<CUfunction>(0), 32, arguments, stream));
  SHOW(cudaGetLastError());
  SHOW(cuStreamDestroy(stream));
  SHOW(cuMemFree(CUdeviceptr(data)));
  SHOW(cudaDeviceReset());
  primary_state();
  VALUE(current() == primary);
  CUdeviceptr buffer = 0;
  SHOW(cuMemAlloc(&buffer, 4));
  SHOW(cudaFree(nullptr));
  SHOW(cuMemAlloc(&buffer, 4));
  SHOW(cuDevicePrimaryCtxReset(0));
  SHOW(cudaMalloc(&data, 4));
}

inline void driver_first() {
  Bench bench;
  runtime_fill<<<1, 32, 0, bench.stream>>>(reinterpret_cast<int*>(bench.buffer), 4);
  SHOW(cudaDeviceSynchronize());
  VALUE(word_at(bench.buffer));
  VALUE(current() == bench.context);
  primary_state();
  SHOW(cudaLaunchKernel(bench.fill, 1, 1, bench.arguments, 0, nullptr));
  VALUE(word_at(bench.buffer));
  SHOW(cudaDeviceReset());
  SHOW(cuMemsetD8(bench.buffer, 0, 4));
  SHOW(cuCtxSynchronize());
  SHOW(cudaSetDevice(0));
  VALUE(current() == bench.context);
  primary_state();
  SHOW(cuCtxPopCurrent(nullptr));
  VALUE(current() == nullptr);
}

inline void two_contexts() {
  Bench first;
  CUevent event = nullptr;
  CUcontext owner = nullptr;
  cuEventCreate(&event, 0);
  cuCtxSynchronize();
  Bench second;
  SHOW(cuStreamGetCtx(first.stream, &owner));
  VALUE(owner == first.context);
  SHOW(cuStreamGetCtx(nullptr, &owner));
  VALUE(owner == second.context);
  SHOW(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, first.buffer));
  VALUE(owner == first.context);
  SHOW(launch(first.fill, 1, second.arguments));
  SHOW(launch(first.fill, 1, second.arguments, second.stream));
  SHOW(cuCtxSynchronize());
  SHOW(launch(second.fill, 1, first.arguments, first.stream));
  SHOW(cuEventRecord(event, second.stream));
  SHOW(launch(first.fill, 1, first.arguments, first.stream));
  SHOW(cuStreamSynchronize(first.stream));
  SHOW(cuMemcpyDtoD(second.buffer, first.buffer, 4));
  SHOW(cuMemcpyPeer(second.buffer, second.context, first.buffer, first.context, 4));
  VALUE(word_at(second.buffer));
  SHOW(cuCtxDestroy(first.context));
  SHOW(cuMemsetD8(first.buffer, 0, 4));
  SHOW(cuMemFree(first.buffer));
  SHOW(launch(second.fill, 1, second.arguments));
  SHOW(cuCtxSynchronize());
}

inline void after_a_fault() {
  Bench bench;
  CUdeviceptr buffer = bench.buffer;
  bench.buffer = 0;
  int number = 0;
  SHOW(launch(bench.fill, 1, bench.arguments));
  SHOW(cuCtxSynchronize());
  SHOW(cuDeviceGetCount(&number));
  VALUE(current() == bench.context);
  calls_that_may_need_a_context();
  SHOW(cuMemFree(buffer));
  SHOW(cuModuleUnload(bench.module));
  SHOW(cuStreamDestroy(bench.stream));
  SHOW(cuCtxDestroy(bench.context));
  SHOW(cuCtxCreate_v4(&bench.context, nullptr, 0, 0));
  SHOW(cuDevicePrimaryCtxRetain(&bench.context, 0));
}
