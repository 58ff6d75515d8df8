// Mistakes in what a child is given, and in the child itself.
#pragma once

#include <cassert>

#include "case.cuh"

__device__ __noinline__ void copy_in_child(int* to, const int* from) { copy<<<1, 1>>>(to, from); }

KERNEL_CASE(local_pointer, 1, 1) {
  int value = 5;
  copy_in_child(data, &value);
}

KERNEL_CASE(shared_pointer, 1, 1) {
  __shared__ int value;
  value = 5;
  copy_in_child(data, &value);
}

__global__ void follow_with_tile(int* to, int** from) {
  __shared__ int tile[4];
  tile[to[3]] = 9;
  *to = **from + tile[to[2]];
}

KERNEL_CASE(shared_pointer_in_memory, 1, 1) {
  __shared__ int value;
  value = 5;
  auto** slot = reinterpret_cast<int**>(data + 8);
  *slot = &value;
  follow_with_tile<<<1, 1>>>(data, slot);
}

__device__ int variable = 5;
__constant__ int constant = 6;
__global__ void read_constant(int* to) { *to = constant; }

KERNEL_CASE(global_pointers, 1, 1) {
  copy_in_child(data, &variable);
  read_constant<<<1, 1>>>(data + 1);
}

__global__ void release(int* block) { cudaFree(block); }

KERNEL_CASE(tail_frees_input, 1, 1) {
  int* block = nullptr;
  cudaMalloc(&block, sizeof(int));
  *block = 5;
  copy_late<<<1, 1>>>(data, block);
  release<<<1, 1, 0, cudaStreamTailLaunch>>>(block);
}

KERNEL_CASE(parent_frees_input, 1, 1) {
  int* block = nullptr;
  cudaMalloc(&block, sizeof(int));
  *block = 5;
  copy_late<<<1, 1>>>(data, block);
  cudaFree(block);
}

KERNEL_CASE(other_child_frees_input, 1, 1) {
  int* block = nullptr;
  cudaMalloc(&block, sizeof(int));
  *block = 5;
  copy_late<<<1, 1>>>(data, block);
  release<<<1, 1, 0, cudaStreamFireAndForget>>>(block);
}

KERNEL_CASE(kernel_frees_hosts_buffer, 1, 1) { SHOW(cudaFree(data)); }

KERNEL_CASE(copy_from_local_memory, 1, 1) {
  int value = 5;
  SHOW(cudaMemcpyAsync(data, &value, sizeof value, cudaMemcpyDeviceToDevice));
}

KERNEL_CASE(copy_too_long, 1, 1) { SHOW(cudaMemsetAsync(data + 1, 0, data_ints * sizeof(int))); }

__global__ void set_in_stream(int* data, cudaStream_t stream) {
  SHOW_LAUNCH(set<<<1, 1, 0, stream>>>(data, 1));
}
__global__ void record(cudaEvent_t event) { SHOW(cudaEventRecord(event, nullptr)); }

KERNEL_CASE(stream_of_parent, 1, 1) { set_in_stream<<<1, 1>>>(data, new_stream()); }
KERNEL_CASE(event_of_parent, 1, 1) { record<<<1, 1>>>(new_event()); }

HOST_CASE(stream_of_host) {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  set_in_stream<<<1, 1>>>(data, stream);
}

KERNEL_CASE(stream_of_other_block, 2, 1) {
  auto* slot = reinterpret_cast<unsigned long long*>(data + 8);
  if (blockIdx.x == 0) {
    const cudaStream_t stream = new_stream();
    set_late<<<1, 1, 0, stream>>>(data, 1);
    __threadfence();
    atomicExch(slot, reinterpret_cast<unsigned long long>(stream));
    return;
  }
  unsigned long long stream = 0;
  while (stream == 0) stream = atomicAdd(slot, 0);
  __threadfence();
  SHOW_LAUNCH(copy<<<1, 1, 0, reinterpret_cast<cudaStream_t>(stream)>>>(data + 1, data));
}

KERNEL_CASE(destroyed_stream, 1, 1) {
  const cudaStream_t stream = new_stream();
  cudaStreamDestroy(stream);
  SHOW_LAUNCH(set<<<1, 1, 0, stream>>>(data, 1));
}

KERNEL_CASE(unchecked_launch, 1, 1) { count<<<1, 2048>>>(data); }
KERNEL_CASE(unchecked_empty_launch, 1, 1) { count<<<data[1], 32>>>(data); }

KERNEL_CASE(stream_without_flag, 1, 1) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamDefault);
  set<<<1, 1, 0, stream>>>(data, 1);
}

__global__ void call_back(void (*kernel)(int*), int* data) { SHOW_LAUNCH(kernel<<<1, 1>>>(data)); }
HOST_CASE(kernel_address_from_host) { call_back<<<1, 1>>>(count, data); }

__global__ void fill(int* to) { to[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
__global__ void insist(int value) { assert(value == 1); }
__global__ void stop() { __trap(); }
__global__ void collide(int* to) { *to = threadIdx.x; }

KERNEL_CASE(child_overruns, 1, 1) { fill<<<2, 32>>>(data + data_ints - 60); }
KERNEL_CASE(child_faults, 1, 1) { set<<<1, 1>>>(nullptr, 1); }
KERNEL_CASE(child_asserts, 1, 1) { insist<<<1, 1>>>(2); }
KERNEL_CASE(tail_traps, 1, 1) { stop<<<1, 1, 0, cudaStreamTailLaunch>>>(); }
KERNEL_CASE(child_races, 1, 1) { collide<<<1, 64>>>(data + 8); }

KERNEL_CASE(child_reads_unset_memory, 1, 1) {
  int* block = static_cast<int*>(malloc(sizeof(int)));
  copy<<<1, 1>>>(data + 8, block);
  release<<<1, 1>>>(block);
}

KERNEL_CASE(parent_reads_unset_result, 1, 1) {
  int* block = static_cast<int*>(malloc(sizeof(int)));
  set_late<<<1, 1>>>(block, 1);
  data[8] = *block;
  release<<<1, 1, 0, cudaStreamTailLaunch>>>(block);
}

KERNEL_CASE(null_kernel, 1, 1) {
  void (*const kernel)(int*) = data[0] == 0 ? nullptr : count;
  SHOW_LAUNCH(kernel<<<1, 1>>>(data));
}
