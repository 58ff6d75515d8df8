// Launches, streams, events and graphs.
#pragma once

#include "show.cuh"

inline void launches() {
  Bench bench;
  const auto shaped = [&](unsigned grid_x, unsigned grid_y, unsigned x, unsigned z,
                          unsigned bytes) {
    return cuLaunchKernel(bench.fill, grid_x, grid_y, 1, x, 1, z, bytes, nullptr, bench.arguments,
                          nullptr);
  };
  SHOW(shaped(1, 1, 1024, 1, 49152));
  SHOW(shaped(0, 1, 1, 1, 0));
  SHOW(shaped(1, 65536, 1, 1, 0));
  SHOW(shaped(1, 1, 0, 1, 0));
  SHOW(shaped(1, 1, 1025, 1, 0));
  SHOW(shaped(1, 1, 1, 65, 0));
  SHOW(shaped(1, 1, 512, 4, 0));
  SHOW(shaped(1, 1, 1, 1, 49153));
  SHOW(launch(function_in(bench.module, "reverse"), 256, bench.arguments));
  SHOW(launch(nullptr, 1, bench.arguments));
  SHOW(launch(bench.fill, 1, nullptr));

  struct {
    char a;
    CUdeviceptr out;
    short b;
    double c;
    char spare[8];
  } packed{1, bench.buffer, 20, 300};
  CUfunction mixed = function_in(bench.module, "mixed");
  size_t bytes = 0;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   CU_LAUNCH_PARAM_END};
  const auto with = [&](void** list, size_t size, void** arguments = nullptr) {
    bytes = size;
    return cuLaunchKernel(mixed, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, list);
  };
  double sum = 0;
  SHOW(with(extra, 32));
  cuMemcpyDtoH(&sum, bench.buffer, sizeof sum);
  VALUE(sum);
  SHOW(with(extra, 33));
  SHOW(with(extra, 40));
  SHOW(with(extra, 24));
  SHOW(with(extra, 0));
  SHOW(with(extra, 32, bench.arguments));
  SHOW(with(extra + 2, 32));
  SHOW(with(extra + 4, 32));
  void* no_size[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_END};
  SHOW(with(no_size, 32));
  void* unknown[] = {reinterpret_cast<void*>(7), &packed, CU_LAUNCH_PARAM_END};
  SHOW(with(unknown, 32));
  SHOW(cuLaunchKernel(bench.fill, 1, 1, 1, 1, 1, 1, 0, nullptr, bench.arguments, extra + 4));

  CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
  attribute.value.cooperative = 1;
  CUlaunchConfig config = {1, 1, 1, 32, 1, 1, 0, bench.stream, &attribute, 1};
  bench.value = 6;
  SHOW(cuLaunchKernelEx(&config, bench.fill, bench.arguments, nullptr));
  VALUE(word_at(bench.buffer));
  config.gridDimX = 1000000;
  SHOW(cuLaunchKernelEx(&config, bench.fill, bench.arguments, nullptr));
  config.gridDimX = 1;
  attribute.id = CUlaunchAttributeID(99);
  SHOW(cuLaunchKernelEx(&config, bench.fill, bench.arguments, nullptr));
  SHOW(cuLaunchKernelEx(nullptr, bench.fill, bench.arguments, nullptr));
  SHOW(cuLaunchCooperativeKernel(bench.fill, 1, 1, 1, 32, 1, 1, 0, nullptr, bench.arguments));
  SHOW(cuLaunchCooperativeKernel(bench.fill, 1000000, 1, 1, 32, 1, 1, 0, nullptr, bench.arguments));
  SHOW(cuCtxSynchronize());
}

inline void streams() {
  Bench bench;
  CUstream stream = nullptr;
  int least = 0, greatest = 0;
  unsigned flags = 0;
  unsigned long long id = 0;
  SHOW(cuStreamCreate(&stream, 2));
  SHOW(cuStreamCreate(nullptr, 0));
  SHOW(cuCtxGetStreamPriorityRange(&least, &greatest));
  VALUE(least - greatest);
  SHOW(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, -99));
  SHOW(cuStreamGetPriority(stream, &least));
  VALUE(least);
  SHOW(cuStreamGetFlags(stream, &flags));
  VALUE(flags);
  SHOW(cuStreamGetFlags(stream, nullptr));
  SHOW(cuStreamGetId(stream, &id));
  SHOW(cuStreamGetDevice(stream, &least));
  CUstreamAttrValue attribute = {};
  attribute.priority = -1;
  SHOW(cuStreamSetAttribute(stream, CU_LAUNCH_ATTRIBUTE_PRIORITY, &attribute));
  SHOW(cuStreamGetAttribute(stream, CU_LAUNCH_ATTRIBUTE_PRIORITY, &attribute));
  VALUE(attribute.priority);
  SHOW(cuStreamSetAttribute(stream, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &attribute));
  SHOW(cuStreamDestroy(nullptr));
  SHOW(cuStreamDestroy(CU_STREAM_LEGACY));
  SHOW(cuStreamSynchronize(CU_STREAM_PER_THREAD));

  SHOW(cuLaunchHostFunc(stream, nullptr, nullptr));
  SHOW(cuStreamAddCallback(stream, nullptr, nullptr, 0));
  static CUresult seen[2];
  const CUhostFn allocate = [](void*) {
    CUdeviceptr buffer = 0;
    seen[0] = cuMemAlloc(&buffer, 4);
  };
  const CUstreamCallback note = [](CUstream, CUresult status, void*) { seen[1] = status; };
  SHOW(cuLaunchHostFunc(stream, allocate, nullptr));
  SHOW(cuStreamAddCallback(stream, note, nullptr, 1));
  SHOW(cuStreamAddCallback(stream, note, nullptr, 0));
  SHOW(cuStreamSynchronize(stream));
  SHOW(seen[0]);
  SHOW(seen[1]);

  CUevent start = nullptr, end = nullptr, untimed = nullptr;
  float time = 0;
  SHOW(cuEventCreate(&start, 8));
  SHOW(cuEventCreate(&start, CU_EVENT_INTERPROCESS));
  SHOW(cuEventCreate(nullptr, 0));
  SHOW(cuEventCreate(&start, 0));
  SHOW(cuEventCreate(&end, CU_EVENT_BLOCKING_SYNC));
  SHOW(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
  SHOW(cuEventQuery(start));
  SHOW(cuEventElapsedTime(&time, start, end));
  SHOW(cuEventRecord(nullptr, stream));
  SHOW(cuEventRecordWithFlags(start, stream, 2));
  SHOW(cuEventRecord(start, stream));
  bench.linger(stream);
  SHOW(cuEventRecord(untimed, stream));
  SHOW(cuEventRecord(end, stream));
  SHOW(cuEventElapsedTime(&time, start, end));
  SHOW(cuStreamWaitEvent(bench.stream, end, 2));
  SHOW(cuStreamWaitEvent(bench.stream, nullptr, 0));
  SHOW(cuStreamWaitEvent(bench.stream, end, 0));
  SHOW(cuEventSynchronize(end));
  SHOW(cuEventElapsedTime(&time, start, end));
  VALUE(time > 0);
  SHOW(cuEventElapsedTime(&time, start, untimed));
  SHOW(cuEventElapsedTime(nullptr, start, end));
  SHOW(cuEventDestroy(nullptr));
  SHOW(cuEventDestroy(end));
}

inline void capture() {
  Bench bench;
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  CUstreamCaptureStatus status;
  CUdeviceptr spare = 0;
  size_t count = 0;
  SHOW(cuStreamEndCapture(bench.stream, &graph));
  SHOW(cuStreamBeginCapture(bench.stream, CUstreamCaptureMode(9)));
  SHOW(cuStreamBeginCapture(bench.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(cuStreamBeginCapture(bench.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(launch(bench.fill, 1, bench.arguments, bench.stream));
  SHOW(cuMemcpyDtoDAsync(bench.buffer + 4, bench.buffer, 4, bench.stream));
  SHOW(cuStreamGetCaptureInfo_v3(bench.stream, &status, nullptr, &graph, nullptr, nullptr, &count));
  VALUE(10 * status + count);
  SHOW(cuStreamEndCapture(bench.stream, &graph));
  VALUE(word_at(bench.buffer + 4));
  SHOW(cuGraphGetNodes(graph, nullptr, &count));
  VALUE(count);
  SHOW(cuGraphInstantiate(&executable, graph, 0));
  SHOW(cuGraphUpload(executable, bench.stream));
  SHOW(cuGraphLaunch(executable, bench.stream));
  VALUE(word_at(bench.buffer + 4));
  SHOW(cuGraphLaunch(nullptr, bench.stream));
  SHOW(cuGraphExecDestroy(executable));
  SHOW(cuGraphDestroy(graph));
  SHOW(cuGraphDestroy(nullptr));

  SHOW(cuStreamBeginCapture(bench.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(cuMemAlloc(&spare, 4));
  SHOW(cuStreamIsCapturing(bench.stream, &status));
  VALUE(status);
  SHOW(cuStreamEndCapture(bench.stream, &graph));
  CUmodule module = nullptr;
  SHOW(cuStreamBeginCapture(bench.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(cuModuleLoad(&module, "kernels.cubin"));
  SHOW(cuModuleUnload(module));
  SHOW(cuStreamEndCapture(bench.stream, &graph));
}

inline void graphs() {
  Bench bench;
  CUgraph graph = nullptr, clone = nullptr;
  CUgraphExec executable = nullptr;
  CUgraphNode set = nullptr, kernel = nullptr, copy = nullptr, host = nullptr, spare = nullptr;
  int* result = nullptr;
  cuMemAllocHost(reinterpret_cast<void**>(&result), 8);
  SHOW(cuGraphCreate(&graph, 1));
  SHOW(cuGraphCreate(&graph, 0));
  CUDA_MEMSET_NODE_PARAMS fill = {bench.buffer, 0, 3, 4, 2, 1};
  SHOW(cuGraphAddMemsetNode(&set, graph, nullptr, 0, &fill, bench.context));
  SHOW(cuGraphAddMemsetNode(&spare, graph, nullptr, 0, nullptr, bench.context));
  CUDA_KERNEL_NODE_PARAMS run = {bench.fill, 1, 1, 1, 1, 1, 1, 0, bench.arguments};
  SHOW(cuGraphAddKernelNode(&kernel, graph, &set, 1, &run));
  CUDA_MEMCPY3D back = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                        .srcDevice = bench.buffer,
                        .dstMemoryType = CU_MEMORYTYPE_HOST,
                        .dstHost = result,
                        .WidthInBytes = 8,
                        .Height = 1,
                        .Depth = 1};
  SHOW(cuGraphAddMemcpyNode(&copy, graph, &kernel, 1, &back, bench.context));
  CUDA_HOST_NODE_PARAMS add = {
      [](void* pair) { static_cast<int*>(pair)[0] += 10 * static_cast<int*>(pair)[1]; }, result};
  SHOW(cuGraphAddHostNode(&host, graph, nullptr, 0, &add));
  SHOW(cuGraphAddDependencies_v2(graph, &copy, &host, nullptr, 1));
  SHOW(cuGraphAddDependencies_v2(graph, &copy, &host, nullptr, 1));
  size_t count = 0;
  CUgraphNodeType type;
  SHOW(cuGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count));
  VALUE(count);
  SHOW(cuGraphNodeGetType(copy, &type));
  VALUE(type);
  SHOW(cuGraphInstantiate(&executable, graph, 0x100));
  SHOW(cuGraphInstantiate(&executable, graph, 0));
  const auto outcome = [&] {
    cuGraphLaunch(executable, bench.stream);
    cuStreamSynchronize(bench.stream);
    return *result;
  };
  VALUE(outcome());
  bench.value = 6;
  SHOW(cuGraphExecKernelNodeSetParams(executable, kernel, &run));
  SHOW(cuGraphExecKernelNodeSetParams(executable, copy, &run));
  VALUE(outcome());
  SHOW(cuGraphKernelNodeGetParams(kernel, &run));
  VALUE(run.func == bench.fill && *static_cast<int*>(run.kernelParams[1]) == 5);
  fill.value = 4;
  SHOW(cuGraphMemsetNodeSetParams(set, &fill));
  CUgraphExecUpdateResultInfo update;
  SHOW(cuGraphExecUpdate(executable, graph, &update));
  VALUE(outcome());
  SHOW(cuGraphClone(&clone, graph));
  SHOW(cuGraphAddEmptyNode(&spare, clone, nullptr, 0));
  SHOW(cuGraphExecUpdate(executable, clone, &update));
  VALUE(update.result);
  run.blockDimX = 2000;
  SHOW(cuGraphAddKernelNode(&spare, graph, nullptr, 0, &run));
  run.func = nullptr;
  SHOW(cuGraphAddKernelNode(&spare, graph, nullptr, 0, &run));
  SHOW(cuGraphAddMemsetNode(&spare, graph, nullptr, 0, &fill, nullptr));
}
