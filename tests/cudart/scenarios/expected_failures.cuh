// Failures that correct programs expect, and programs that go on as if the call had worked.
#pragma once

#include "scenario.cuh"

constexpr size_t too_many_bytes = size_t{1} << 42;

NOTE(allocation_is_retried_smaller, "api-error", "cudaErrorMemoryAllocation") {
  int* data;
  size_t size = too_many_bytes;
  while (cudaMalloc(&data, size) != cudaSuccess) size >>= 6;  // here
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
  fill<<<1, n>>>(data, 1);
  EXPECT(cudaFree(data) == cudaSuccess);
}

NOTE(largest_size_is_asked_for_in_order_to_fail, "api-error", "enormous") {
  void* data;
  EXPECT(cudaMalloc(&data, ~size_t{0}) == cudaErrorMemoryAllocation);  // here
  EXPECT(cudaFree(data) == cudaSuccess);
}

MISTAKE(failed_allocation_is_given_to_a_kernel, "api-error", "as if it had worked") {
  int* data;
  cudaMalloc(&data, too_many_bytes);  // here
  Device other;
  move<<<1, n>>>(data, other.p);
  cudaDeviceSynchronize();
}

MISTAKE(failed_pool_allocation_is_set, "api-error", "as if it had worked") {
  int* data;
  cudaMallocAsync(&data, too_many_bytes, nullptr);  // here
  cudaMemsetAsync(data, 0, bytes);                  // here
}

MISTAKE(failed_pinned_allocation_is_written, "api-error", "null pointer") {
  int* data;
  cudaMallocHost(&data, too_many_bytes);  // here
  *static_cast<volatile int*>(data) = 1;  // here
}

MISTAKE(size_overflows_and_the_program_gives_up, "api-error", "overflowed") {
  void* data;
  const int size = -1294967296;
  if (cudaMalloc(&data, size) != cudaSuccess) std::exit(1);  // here
}

MISTAKE(retried_allocation_hides_no_other_mistake, "api-error", "cudaMemcpy failed") {
  int *data, *forgotten = nullptr, host[n] = {};
  if (cudaMalloc(&data, too_many_bytes) != cudaSuccess) cudaMalloc(&data, bytes);
  cudaMemcpy(forgotten, host, bytes, cudaMemcpyHostToDevice);  // here
  cudaFree(data);
}

NOTE(devices_are_counted_by_trying_them, "api-error", "no device 1") {
  int count = 0;
  while (cudaSetDevice(count) == cudaSuccess) ++count;  // here
  EXPECT(count == 1 && cudaSetDevice(0) == cudaSuccess);
  Device data;
  EXPECT(data.first() == 0);
}

NOTE(peer_access_is_tried, "api-error", "cudaErrorInvalidDevice") {
  EXPECT(cudaDeviceEnablePeerAccess(1, 0) == cudaErrorInvalidDevice);  // here
}

NOTE(gpu_is_tried_as_its_own_peer, "api-error", "its own peer") {
  EXPECT(cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessUnsupported);  // here
}

NOTE(peer_access_is_given_up, "api-error", "not been enabled") {
  EXPECT(cudaDeviceDisablePeerAccess(0) == cudaErrorPeerAccessNotEnabled);  // here
}

NOTE(pointer_is_asked_whether_it_is_pinned, "api-error", "not to pinned memory") {
  int host[n] = {};
  unsigned flags;
  EXPECT(cudaHostGetFlags(&flags, host) == cudaErrorInvalidValue);  // here
}

MISTAKE(pageable_memory_is_taken_for_mapped, "api-error", "as if it had worked") {
  int host[n] = {}, *mapped = nullptr;
  cudaHostGetDevicePointer(&mapped, host, 0);  // here
  increment<<<1, n>>>(mapped);
  cudaDeviceSynchronize();
}

NOTE(attribute_of_a_later_toolkit_is_asked_for, "api-error", "no such attribute") {
  int value;
  EXPECT(cudaDeviceGetAttribute(&value, cudaDeviceAttr(250), 0) != cudaSuccess);  // here
}

MISTAKE(attribute_is_given_no_place, "api-error", "is null") {
  sink = cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0);  // here
}

NOTE(shared_memory_is_asked_for_until_it_is_granted, "api-error", "allows the kernel") {
  Device data;
  constexpr auto limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  int size = 1 << 20;
  while (cudaFuncSetAttribute(increment, limit, size) != cudaSuccess) size /= 2;  // here
  increment<<<1, n, size>>>(data.p);
  EXPECT(data.first() == 1);
}

MISTAKE(refused_shared_memory_is_used, "api-error", "as if it had worked") {
  Device data;
  cudaFuncSetAttribute(increment, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20);  // here
  increment<<<1, n, 1 << 20>>>(data.p);                                                   // here
}

NOTE(cooperative_launch_falls_back, "api-error", "must run at once") {
  Device data;
  void* arguments[] = {&data.p};
  if (cudaLaunchCooperativeKernel(increment, 1 << 20, n, arguments) != cudaSuccess) {  // here
    fill<<<1, n>>>(data.p, 1);
  }
  EXPECT(data.first() == 1);
}

MISTAKE(cooperative_launch_is_refused_unseen, "api-error", "did not run") {
  Device data;
  void* arguments[] = {&data.p};
  cudaLaunchCooperativeKernel(increment, 1 << 20, n, arguments);  // here
  data.first();
}

inline cudaGraph_t graph_of_increments(int count, int* data, cudaStream_t stream) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < count; ++i) increment<<<1, n, 0, stream>>>(data);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

NOTE(graph_update_falls_back, "api-error", "another shape") {
  Device data;
  Stream stream;
  cudaGraphExec_t one, two;
  cudaGraphExecUpdateResultInfo outcome;
  cudaGraphInstantiate(&one, graph_of_increments(1, data.p, stream));
  const cudaGraph_t longer = graph_of_increments(2, data.p, stream);
  EXPECT(cudaGraphExecUpdate(one, longer, &outcome) != cudaSuccess);  // here
  cudaGraphInstantiate(&two, longer);
  cudaGraphLaunch(two, stream);
  cudaGraphLaunch(one, stream);
  EXPECT(data.first() == 3);
}

MISTAKE(graph_is_launched_though_its_update_failed, "api-error", "its old work") {
  Device data;
  Stream stream;
  cudaGraphExec_t executable;
  cudaGraphExecUpdateResultInfo outcome;
  cudaGraphInstantiate(&executable, graph_of_increments(1, data.p, stream));
  cudaGraphExecUpdate(executable, graph_of_increments(2, data.p, stream), &outcome);  // here
  cudaGraphLaunch(executable, stream);                                                // here
}

SPECIAL(does_without_a_gpu) {
  int count = 0;
  void* data;
  EXPECT(cudaGetDeviceCount(&count) != cudaSuccess && cudaMalloc(&data, bytes) != cudaSuccess);
}

SPECIAL(takes_a_gpu_for_granted) {
  Device data;
  increment<<<1, n>>>(data.p);
}
