// The rules for capturing streams, and for building, changing and launching graphs.
#pragma once

#include "fixtures.cuh"

#if CUDART_VERSION >= 13000

// Makes one call during a capture of `f.stream`, and shows what the capture then ends with.
#define IN_CAPTURE(...)                                                                        \
  do {                                                                                         \
    cudaStreamBeginCapture(f.stream, mode);                                                    \
    SHOW(__VA_ARGS__);                                                                         \
    std::printf("  ends with %s\n", cudaGetErrorName(cudaStreamEndCapture(f.stream, &graph))); \
    cudaGetLastError();                                                                        \
  } while (false)

inline void capture_rules() {
  const Fixtures f;
  cudaGraph_t graph;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  cudaStreamCaptureStatus status;
  cudaStream_t apart, made;
  cudaEvent_t event;
  cudaMemPool_t pool;
  cudaFuncAttributes attributes;
  void *p, *pooled;
  size_t size;
  unsigned flags;
  unsigned long long id;
  int n;
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMallocAsync(&pooled, 16, apart);
  cudaHostRegister(f.pageable + 8192, 4096, 0);
  cudaDeviceSynchronize();
  IN_CAPTURE(cudaStreamIsCapturing(cudaStreamLegacy, &status));
  IN_CAPTURE(cudaStreamIsCapturing(cudaStreamPerThread, &status));
  IN_CAPTURE(cudaStreamIsCapturing(f.stream, nullptr));
  IN_CAPTURE(cudaStreamGetCaptureInfo(cudaStreamLegacy, &status));
  IN_CAPTURE(cudaStreamGetCaptureInfo(f.stream, nullptr));
  IN_CAPTURE(cudaStreamBeginCapture(f.stream, cudaStreamCaptureModeGlobal));
  IN_CAPTURE(cudaStreamEndCapture(apart, &graph));
  IN_CAPTURE(cudaStreamEndCapture(cudaStreamLegacy, &graph));
  IN_CAPTURE(cudaStreamUpdateCaptureDependencies(f.stream, nullptr, nullptr, 0, 1));
  IN_CAPTURE(cudaStreamUpdateCaptureDependencies(f.stream, nullptr, nullptr, 0, 2));
  IN_CAPTURE(cudaStreamUpdateCaptureDependencies(f.stream, nullptr, nullptr, 1, 0));
  IN_CAPTURE(cudaStreamQuery(f.stream));
  IN_CAPTURE(cudaStreamQuery(apart));
  IN_CAPTURE(cudaStreamSynchronize(apart));
  IN_CAPTURE(cudaStreamSynchronize(nullptr));
  IN_CAPTURE(cudaStreamCreate(&made));
  IN_CAPTURE(cudaStreamDestroy(made));
  IN_CAPTURE(cudaStreamGetFlags(f.stream, &flags));
  IN_CAPTURE(cudaStreamGetPriority(f.stream, &n));
  IN_CAPTURE(cudaStreamGetId(f.stream, &id));
  IN_CAPTURE(cudaStreamGetDevice(f.stream, &n));
  IN_CAPTURE(cudaStreamAttachMemAsync(f.stream, f.managed, 0, cudaMemAttachGlobal));
  IN_CAPTURE(cudaEventCreate(&event));
  IN_CAPTURE(cudaEventQuery(event));
  IN_CAPTURE(cudaEventSynchronize(event));
  IN_CAPTURE(cudaEventRecord(event, nullptr));
  IN_CAPTURE(cudaEventRecord(event, apart));
  IN_CAPTURE(cudaEventQuery(event));
  IN_CAPTURE(cudaStreamWaitEvent(f.stream, event));
  IN_CAPTURE(cudaStreamWaitEvent(f.stream, event, cudaEventWaitExternal));
  IN_CAPTURE(cudaEventDestroy(event));
  IN_CAPTURE(cudaMalloc(&p, 0));
  IN_CAPTURE(cudaMallocHost(&p, 16));
  IN_CAPTURE(cudaMallocManaged(&p, 16));
  IN_CAPTURE(cudaMallocPitch(&p, &size, 16, 16));
  IN_CAPTURE(cudaFree(nullptr));
  IN_CAPTURE(cudaFreeHost(nullptr));
  IN_CAPTURE(cudaHostRegister(f.pageable + 16384, 4096, 0));
  IN_CAPTURE(cudaHostUnregister(f.pageable + 8192));
  IN_CAPTURE(cudaMallocAsync(&p, 16, apart));
  IN_CAPTURE(cudaFreeAsync(pooled, f.stream));
  IN_CAPTURE(cudaFreeAsync(pooled, apart));
  IN_CAPTURE(cudaMemPoolTrimTo(pool, 0));
  IN_CAPTURE(cudaMemGetInfo(&size, &size));
  IN_CAPTURE(cudaMemcpy(f.device, f.other, 16, cudaMemcpyDefault));
  IN_CAPTURE(cudaMemset(f.device, 0, 16));
  IN_CAPTURE(cudaMemcpyToSymbol(sixteen, f.pinned, 16));
  IN_CAPTURE(cudaMemcpyAsync(f.device, f.pageable, 16, cudaMemcpyDefault, f.stream));
  IN_CAPTURE(cudaMemcpyAsync(f.pageable, f.device, 16, cudaMemcpyDefault, f.stream));
  IN_CAPTURE(cudaMemcpyAsync(f.pageable, f.pinned, 16, cudaMemcpyDefault, f.stream));
  IN_CAPTURE(cudaMemcpyAsync(f.pageable, f.device, 16, cudaMemcpyDefault, apart));
  IN_CAPTURE(cudaMemcpyAsync(f.device, f.other, f.bytes + 1, cudaMemcpyDefault, f.stream));
  IN_CAPTURE(cudaMemsetAsync(f.device, 0, f.bytes + 1, f.stream));
  IN_CAPTURE(cudaMemcpyPeerAsync(f.device, 0, f.other, 0, 16, f.stream));
  IN_CAPTURE(cudaMemPrefetchAsync(f.managed, 16, {cudaMemLocationTypeDevice, 0}, 0, f.stream));
  IN_CAPTURE(
      cudaMemAdvise(f.managed, 16, cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 0}));
  IN_CAPTURE(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  IN_CAPTURE(cudaDeviceGetLimit(&size, cudaLimitStackSize));
  IN_CAPTURE(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  IN_CAPTURE(cudaSetDevice(0));
  IN_CAPTURE(cudaFuncGetAttributes(&attributes, store));
  IN_CAPTURE(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  IN_CAPTURE(cudaLaunchCooperativeKernel(idle, 1, 1, nullptr, 0, f.stream));
  IN_CAPTURE(cudaLaunchHostFunc(f.stream, do_nothing, nullptr));
  cudaGraph_t empty, captured;
  cudaGraphExec_t executable;
  cudaGraphCreate(&empty, 0);
  cudaGraphInstantiate(&executable, empty);
  const auto own_graph = [&] {
    cudaStreamGetCaptureInfo(f.stream, &status, nullptr, &captured);
    return captured;
  };
  cudaGraphExec_t second;
  IN_CAPTURE(cudaGraphInstantiate(&second, empty));
  IN_CAPTURE(cudaGraphLaunch(executable, apart));
  IN_CAPTURE(cudaGraphUpload(executable, f.stream));
  IN_CAPTURE(cudaGraphInstantiate(&second, own_graph()));
  IN_CAPTURE(cudaGraphClone(&graph, own_graph()));
  IN_CAPTURE(cudaGraphDestroy(own_graph()));
  // A relaxed capture forbids only what concerns its own streams.
  mode = cudaStreamCaptureModeRelaxed;
  cudaMallocAsync(&pooled, 16, apart);
  IN_CAPTURE(cudaFree(nullptr));
  IN_CAPTURE(cudaHostRegister(f.pageable + 32768, 4096, 0));
  IN_CAPTURE(cudaMallocAsync(&p, 16, apart));
  IN_CAPTURE(cudaFreeAsync(pooled, apart));
  IN_CAPTURE(cudaMemPoolTrimTo(pool, 0));
  IN_CAPTURE(
      cudaMemAdvise(f.managed, 16, cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 0}));
  IN_CAPTURE(cudaMemPrefetchAsync(f.managed, 16, {cudaMemLocationTypeDevice, 0}, 0, f.stream));
  IN_CAPTURE(cudaMemcpyPeerAsync(f.device, 0, f.other, 0, 16, f.stream));
  IN_CAPTURE(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  IN_CAPTURE(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  IN_CAPTURE(cudaStreamGetFlags(f.stream, &flags));
  IN_CAPTURE(cudaStreamGetId(f.stream, &id));
  IN_CAPTURE(cudaStreamGetDevice(f.stream, &n));
  IN_CAPTURE(cudaGraphInstantiate(&second, empty));
  IN_CAPTURE(cudaGraphInstantiate(&second, own_graph()));
  mode = cudaStreamCaptureModeGlobal;
  IN_CAPTURE(cudaStreamGetFlags(apart, &flags));
  IN_CAPTURE(cudaStreamGetId(apart, &id));
  IN_CAPTURE(cudaStreamGetDevice(apart, &n));
  IN_CAPTURE(cudaStreamGetFlags(nullptr, &flags));
  IN_CAPTURE(cudaMemPrefetchAsync(f.managed, 16, {cudaMemLocationTypeDevice, 0}, 0, apart));
  IN_CAPTURE(cudaStreamAttachMemAsync(apart, f.managed, 0, cudaMemAttachGlobal));
  IN_CAPTURE(cudaGraphUpload(executable, apart));
  SHOW(cudaStreamBeginCapture(f.stream, numbered<cudaStreamCaptureMode>(3)));
  SHOW(cudaStreamUpdateCaptureDependencies(f.stream, nullptr, nullptr, 0, 0));
  SHOW(cudaStreamBeginCaptureToGraph(f.stream, nullptr, nullptr, nullptr, 0,
                                     cudaStreamCaptureModeGlobal));
}

inline cudaGraph_t new_graph() {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  return graph;
}

inline void node_rules() {
  const Fixtures f;
  const cudaGraph_t graph = new_graph(), another = new_graph();
  cudaGraphNode_t node, first, second, foreign;
  cudaGraphAddEmptyNode(&first, graph, nullptr, 0);
  cudaGraphAddEmptyNode(&second, graph, &first, 1);
  cudaGraphAddEmptyNode(&foreign, another, nullptr, 0);
  cudaGraphNode_t twice[] = {first, first}, none = nullptr, nodes[4];
  size_t count = 0;
  SHOW(cudaGraphCreate(nullptr, 0));
  SHOW(cudaGraphDestroy(nullptr));
  SHOW(cudaGraphDestroyNode(nullptr));
  SHOW(cudaGraphClone(nullptr, graph));
  SHOW(cudaGraphAddEmptyNode(nullptr, graph, nullptr, 0));
  SHOW(cudaGraphAddEmptyNode(&node, nullptr, nullptr, 0));
  SHOW(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
  SHOW(cudaGraphAddEmptyNode(&node, graph, &none, 1));
  SHOW(cudaGraphAddEmptyNode(&node, graph, &foreign, 1));
  SHOW(cudaGraphAddEmptyNode(&node, graph, twice, 2));
  SHOW(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &first, &first, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &first, &foreign, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, nullptr, nullptr, nullptr, 0));
  SHOW(cudaGraphRemoveDependencies(graph, &second, &first, nullptr, 1));
  SHOW(cudaGraphGetNodes(graph, nodes, nullptr));
  SHOW(cudaGraphGetNodes(graph, nodes, &count));
  count = 4;
  SHOW(cudaGraphGetEdges(graph, nodes, nullptr, nullptr, &count));
  SHOW(cudaGraphNodeGetType(first, nullptr));
  SHOW(cudaGraphNodeFindInClone(&node, first, another));
  SHOW(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, nullptr));
  SHOW(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, another));
  cudaGraph_t child;
  SHOW(cudaGraphChildGraphNodeGetGraph(first, &child));
  SHOW(cudaGraphChildGraphNodeGetGraph(node, &child));
  SHOW(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, nullptr));
  SHOW(cudaGraphAddEventWaitNode(&node, graph, nullptr, 0, nullptr));
  SHOW(cudaGraphAddHostNode(&node, graph, nullptr, 0, nullptr));
  const auto add_kernel = [&](cudaKernelNodeParams launch) {
    return cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch);
  };
  void* const kernel = const_cast<void*>(address_of(idle));
  SHOW(add_kernel({kernel, 1, 1}));
  SHOW(add_kernel({nullptr, 1, 1}));
  SHOW(add_kernel({kernel, 0, 1}));
  SHOW(add_kernel({kernel, 1, 1025}));
  SHOW(add_kernel({kernel, 1, 1, 49153}));
  SHOW(add_kernel({const_cast<void*>(address_of(bounded)), 1, 129}));
  SHOW(add_kernel({const_cast<void*>(address_of(store)), 1, 1}));
  const auto add_memset = [&](cudaMemsetParams fill) {
    return cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill);
  };
  SHOW(add_memset({f.device, 0, 0, 4, 16, 1}));
  SHOW(add_memset({f.device + 2, 0, 0, 4, 16, 1}));
  SHOW(add_memset({f.device + 1, 0, 0, 2, 16, 1}));
  SHOW(add_memset({f.device, 0, 0, 8, 16, 1}));
  SHOW(add_memset({f.device, 0, 0, 4, 0, 1}));
  SHOW(add_memset({f.device, 0, 0, 4, 16, 0}));
  SHOW(add_memset({f.device, 60, 0, 4, 16, 2}));
  SHOW(add_memset({f.device, 66, 0, 4, 16, 2}));
  SHOW(add_memset({f.device, 68, 0, 4, 16, 2}));
  SHOW(add_memset({f.device, 0, 256, 1, 16, 1}));
  SHOW(add_memset({f.device, 0, 65536, 2, 16, 1}));
  SHOW(add_memset({f.device, 0, 0, 4, f.bytes / 4 + 1, 1}));
  SHOW(add_memset({f.pageable, 0, 0, 4, 16, 1}));
  SHOW(add_memset({f.pinned, 0, 0, 4, 16, 1}));
  const auto add_copy = [&](void* to, void* from, size_t bytes, int kind = cudaMemcpyDefault) {
    return cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, to, from, bytes,
                                    numbered<cudaMemcpyKind>(kind));
  };
  SHOW(add_copy(f.device, f.other, 0));
  SHOW(add_copy(f.device, f.other, f.bytes + 1));
  SHOW(add_copy(f.device, nullptr, 16));
  SHOW(add_copy(f.device, f.other, 16, 5));
  SHOW(add_copy(f.device, f.pageable, 16));
  SHOW(cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, sixteen, f.pinned, 65, 0,
                                      cudaMemcpyDefault));
  cudaKernelNodeParams launch{kernel, 1, 1};
  SHOW(cudaGraphKernelNodeGetParams(first, &launch));
  SHOW(cudaGraphKernelNodeSetParams(first, &launch));
  const auto add_any = [&](auto change) {
    cudaGraphNodeParams any{cudaGraphNodeTypeEmpty};
    change(any);
    return cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &any);
  };
  SHOW(add_any([](auto&) {}));
  SHOW(add_any([](auto& p) { p.reserved0[0] = 1; }));
  SHOW(add_any([](auto& p) { p.reserved2 = 1; }));
  SHOW(add_any([](auto& p) { p.type = numbered<cudaGraphNodeType>(99); }));
  SHOW(cudaGraphDebugDotPrint(graph, "/no/such/folder/graph.dot", 0));
  SHOW(cudaGraphDestroy(child));
}

inline void executable_rules() {
  const Fixtures f;
  cudaGraph_t graph = new_graph(), clone;
  cudaGraphNode_t empty, copy, fill, rows, host, late;
  cudaMemsetParams line{f.device, 0, 0, 4, 16, 1}, box{f.other, 64, 0, 4, 16, 2};
  const cudaHostNodeParams call{do_nothing, nullptr};
  cudaGraphAddEmptyNode(&empty, graph, nullptr, 0);
  cudaGraphAddMemcpyNode1D(&copy, graph, &empty, 1, f.device, f.pinned, 16, cudaMemcpyDefault);
  cudaGraphAddMemsetNode(&fill, graph, &copy, 1, &line);
  cudaGraphAddMemsetNode(&rows, graph, &fill, 1, &box);
  cudaGraphAddHostNode(&host, graph, &rows, 1, &call);
  cudaGraphExec_t executable, second;
  for (const unsigned long long flags : {1, 2, 8, 9, 16, 256}) {
    std::printf("instantiate with flags %llu -> %s\n", flags,
                cudaGetErrorName(cudaGraphInstantiate(&executable, graph, flags)));
    cudaGetLastError();
  }
  cudaGraphInstantiateParams parameters{cudaGraphInstantiateFlagUpload, f.stream};
  SHOW(cudaGraphInstantiateWithParams(&executable, graph, &parameters));
  SHOW(cudaGraphInstantiateWithParams(&executable, graph, nullptr));
  SHOW(cudaGraphInstantiate(nullptr, graph));
  SHOW(cudaGraphInstantiate(&executable, nullptr));
  SHOW(cudaGraphInstantiate(&executable, graph));
  SHOW(cudaGraphLaunch(nullptr, f.stream));
  SHOW(cudaGraphUpload(nullptr, f.stream));
  SHOW(cudaGraphExecDestroy(nullptr));
  SHOW(cudaGraphExecGetFlags(executable, nullptr));
  unsigned enabled;
  SHOW(cudaGraphNodeSetEnabled(executable, copy, 1));
  SHOW(cudaGraphNodeSetEnabled(executable, empty, 0));
  SHOW(cudaGraphNodeSetEnabled(executable, host, 0));
  SHOW(cudaGraphNodeGetEnabled(executable, host, &enabled));
  const auto set_copy = [&](void* to, void* from, size_t bytes) {
    return cudaGraphExecMemcpyNodeSetParams1D(executable, copy, to, from, bytes, cudaMemcpyDefault);
  };
  SHOW(set_copy(f.other, f.pinned, 32));
  SHOW(set_copy(f.other, f.pinned, 0));
  SHOW(set_copy(f.other, f.device, 32));
  SHOW(set_copy(f.pinned, f.device, 32));
  SHOW(set_copy(f.other, f.pageable, 32));
  SHOW(set_copy(f.managed, f.pinned, 32));
  const auto set_fill = [&](cudaGraphNode_t node, cudaMemsetParams wanted) {
    return cudaGraphExecMemsetNodeSetParams(executable, node, &wanted);
  };
  SHOW(set_fill(fill, {f.other, 0, 1, 4, 8, 1}));
  SHOW(set_fill(fill, {f.other, 0, 1, 2, 16, 1}));
  SHOW(set_fill(fill, {f.other, 64, 1, 4, 16, 2}));
  SHOW(set_fill(rows, {f.device, 64, 1, 4, 16, 2}));
  SHOW(set_fill(rows, {f.device, 64, 1, 4, 16, 3}));
  SHOW(set_fill(rows, {f.device, 64, 1, 4, 8, 2}));
  SHOW(set_fill(rows, {f.device, 128, 1, 4, 16, 2}));
  SHOW(set_fill(copy, line));
  SHOW(set_fill(rows, {f.device, 64, 1, 4, 16, 1}));
  SHOW(set_fill(rows, {f.device, 64, 1, 2, 32, 2}));
  cudaGraphExecUpdateResultInfo outcome{};
  SHOW(cudaGraphExecUpdate(executable, graph, nullptr));
  SHOW(cudaGraphExecUpdate(executable, nullptr, &outcome));
  SHOW(cudaGraphExecUpdate(executable, graph, &outcome));
  box.height = 3;
  SHOW(cudaGraphMemsetNodeSetParams(rows, &box));
  SHOW(cudaGraphExecUpdate(executable, graph, &outcome));
  VALUE(outcome.result);
  box.height = 2;
  SHOW(cudaGraphMemsetNodeSetParams(rows, &box));
  SHOW(cudaGraphMemcpyNodeSetParams1D(copy, f.device, f.other, 16, cudaMemcpyDefault));
  SHOW(cudaGraphExecUpdate(executable, graph, &outcome));
  VALUE(outcome.result);
  cudaGraphAddMemsetNode(&late, graph, nullptr, 0, &line);
  SHOW(set_fill(late, line));
  SHOW(cudaGraphAddDependencies(graph, &host, &empty, nullptr, 1));
  SHOW(cudaGraphInstantiateWithParams(&executable, graph, &parameters));
  VALUE(parameters.result_out);

  // A graph that allocates has rules of its own.
  graph = new_graph();
  cudaGraphNode_t allocation, release;
  cudaMemAllocNodeParams memory{};
  memory.bytesize = 64;
  SHOW(cudaGraphAddMemAllocNode(&allocation, new_graph(), nullptr, 0, &memory));
  memory.poolProps.allocType = cudaMemAllocationTypePinned;
  memory.poolProps.location = {cudaMemLocationTypeDevice, 1};
  SHOW(cudaGraphAddMemAllocNode(&allocation, new_graph(), nullptr, 0, &memory));
  memory.poolProps.location.id = 0;
  SHOW(cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &memory));
  SHOW(cudaGraphAddMemFreeNode(&release, graph, &allocation, 1, f.device));
  SHOW(cudaGraphAddMemFreeNode(&release, graph, &allocation, 1, memory.dptr));
  SHOW(cudaGraphAddMemFreeNode(&late, graph, &allocation, 1, memory.dptr));
  SHOW(cudaGraphAddMemFreeNode(&late, new_graph(), nullptr, 0, memory.dptr));
  SHOW(cudaGraphClone(&clone, graph));
  SHOW(cudaGraphAddChildGraphNode(&late, new_graph(), nullptr, 0, graph));
  SHOW(cudaGraphAddEmptyNode(&empty, graph, &release, 1));
  SHOW(cudaGraphRemoveDependencies(graph, &release, &empty, nullptr, 1));
  SHOW(cudaGraphDestroyNode(empty));
  SHOW(cudaGraphInstantiate(&executable, graph));
  SHOW(cudaGraphInstantiate(&second, graph));
  SHOW(cudaGraphLaunch(executable, f.stream));
  SHOW(cudaGraphLaunch(executable, f.stream));
  SHOW(cudaGraphExecDestroy(executable));
  SHOW(cudaGraphInstantiate(&executable, graph));
  graph = new_graph();
  SHOW(cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &memory));
  SHOW(cudaGraphInstantiate(&executable, graph));
  SHOW(cudaGraphLaunch(executable, f.stream));
  SHOW(cudaGraphLaunch(executable, f.stream));
  SHOW(cudaFreeAsync(memory.dptr, f.stream));
  SHOW(cudaGraphLaunch(executable, f.stream));
  SHOW(cudaStreamSynchronize(f.stream));
  SHOW(cudaFree(memory.dptr));
  SHOW(cudaGraphLaunch(executable, f.stream));
  graph = new_graph();
  SHOW(cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &memory));
  SHOW(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  SHOW(cudaGraphLaunch(executable, f.stream));
  SHOW(cudaGraphLaunch(executable, f.stream));
  SHOW(cudaDeviceSynchronize());
}

#else
inline void capture_rules() {}
inline void node_rules() {}
inline void executable_rules() {}
#endif
