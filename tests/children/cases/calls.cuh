// The calls of the device runtime, made rightly and wrongly.
#pragma once

#include "case.cuh"

KERNEL_CASE(last_error_is_per_thread, 1, 2) {
  if (threadIdx.x == 0) nothing<<<1, 2000>>>();
  nothing<<<1, 1>>>();
  __syncthreads();
  data[threadIdx.x] = cudaPeekAtLastError();
  cudaGetLastError();
  data[2 + threadIdx.x] = cudaGetLastError();
}

KERNEL_CASE(error_texts, 1, 1) {
  for (const int code : {0, 1, 2, 9, 65, 69, 98, 101, 400, 701, 12345}) {
    printf("%s: %s\n", cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
  }
}

KERNEL_CASE(stream_calls, 1, 1) {
  cudaStream_t stream = nullptr;
  SHOW(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  SHOW(cudaStreamCreateWithFlags(&stream, 2));
  SHOW(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  SHOW(cudaStreamDestroy(stream));
}

KERNEL_CASE(destroying_null_stream, 1, 1) { SHOW(cudaStreamDestroy(nullptr)); }
KERNEL_CASE(destroying_tail_stream, 1, 1) { SHOW(cudaStreamDestroy(cudaStreamTailLaunch)); }

KERNEL_CASE(event_calls, 1, 1) {
  cudaEvent_t event = nullptr;
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDefault));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventBlockingSync));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  SHOW(cudaStreamWaitEvent(nullptr, event, 0));
  SHOW(cudaEventRecord(event, nullptr));
  SHOW(cudaEventRecord(event, cudaStreamPerThread));
  SHOW(cudaStreamWaitEvent(nullptr, event, 1));
  SHOW(cudaEventRecord(event, cudaStreamTailLaunch));
  SHOW(cudaEventRecord(event, cudaStreamFireAndForget));
  SHOW(cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0));
  SHOW(cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0));
  SHOW(cudaEventDestroy(event));
}

KERNEL_CASE(null_event, 1, 1) {
  SHOW(cudaEventRecord(nullptr, nullptr));
  SHOW(cudaStreamWaitEvent(nullptr, nullptr, 0));
  SHOW(cudaEventDestroy(nullptr));
}

KERNEL_CASE(heap_calls, 1, 1) {
  int* block = data;
  SHOW(cudaMalloc(&block, 0));
  printf("null: %d\n", block == nullptr);
  block = data;
  SHOW(cudaMalloc(&block, 1 << 30));
  printf("null: %d\n", block == nullptr);
  SHOW(cudaFree(nullptr));
  SHOW(cudaMalloc(&block, sizeof(int)));
  *block = 7;
  data[0] = *block;
  SHOW(cudaFree(block));
}

KERNEL_CASE(copy_calls, 1, 1) {
  data[3] = data[8] = 5;
  SHOW(cudaMemcpyAsync(data, data + 8, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyAsync(data + 1, data + 8, 4, cudaMemcpyDefault));
  SHOW(cudaMemcpyAsync(data + 2, data + 8, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyAsync(data + 2, data + 8, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyAsync(data + 2, data + 8, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemsetAsync(data + 2, 1, 0));
  SHOW(cudaMemsetAsync(data + 3, 0, 4, cudaStreamTailLaunch));
  SHOW(cudaMemsetAsync(data + 4, 0, 4, cudaStreamFireAndForget));
}

KERNEL_CASE(copies_of_rows, 1, 1) {
  for (int index = 8; index < 14; ++index) data[index] = index;
  SHOW(cudaMemset2DAsync(data + 8, 8, 0, 4, 2));
  SHOW(cudaMemcpy2DAsync(data, 4, data + 8, 8, 4, 3, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy2DAsync(data + 16, 2, data + 8, 8, 4, 3, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemset2DAsync(data + 32, 2, 1, 4, 2));
}

KERNEL_CASE(copy_from_null, 1, 1) {
  SHOW(cudaMemcpyAsync(data, nullptr, 4, cudaMemcpyDeviceToDevice));
}

__global__ void __launch_bounds__(256) with_shared(int* data) {
  __shared__ int tile[3000];
  tile[threadIdx.x] = 1;
  __syncthreads();
  *data = tile[*data];
}

KERNEL_CASE(queries, 1, 1) {
  int value = -1;
  SHOW(cudaGetDevice(&value));
  printf("%d\n", value);
  SHOW(cudaGetDeviceCount(&value));
  printf("%d\n", value);
  SHOW(cudaRuntimeGetVersion(&value));
  printf("%d\n", value >= 6000);
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrMaxThreadsPerBlock, 0));
  printf("%d\n", value);
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrComputeCapabilityMajor, 0));
  printf("%d\n", value);
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 5));
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
  cudaFuncCache cache = cudaFuncCachePreferEqual;
  SHOW(cudaDeviceGetCacheConfig(&cache));
  printf("%d\n", int(cache));
  for (const int limit : {0, 1, 2, 3, 4, 5, 99}) {
    size_t size = 1;
    SHOW(cudaDeviceGetLimit(&size, cudaLimit(limit)));
    printf("%d: %d\n", limit, int(size));
  }
}

KERNEL_CASE(kernel_queries, 1, 1) {
  cudaFuncAttributes attributes{};
  SHOW(cudaFuncGetAttributes(&attributes, with_shared));
  printf("%d %d %d %d %d %d\n", int(attributes.sharedSizeBytes), int(attributes.localSizeBytes),
         attributes.maxThreadsPerBlock, attributes.ptxVersion, attributes.binaryVersion,
         attributes.maxDynamicSharedSizeBytes);
  int blocks = -1;
  for (const int threads : {32, 256, 512, 0}) {
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_shared, threads, 1000));
    printf("%d\n", blocks);
  }
}

struct Mixed {
  char letter;
  double weight;
  short pair[2];
};

template <class T>
static __global__ void unpack(int* data, char first, Mixed mixed, T last) {
  data[0] = first + mixed.letter;
  data[1] = int(mixed.weight);
  data[2] = mixed.pair[threadIdx.x + 1];
  data[3] = int(last);
}

KERNEL_CASE(arguments, 1, 1) { unpack<<<1, 1>>>(data, 1, Mixed{2, 4.5, {5, 6}}, 7.5F); }

KERNEL_CASE(launch_through_pointer, 1, 2) {
  void (*const kernel)(int*, int) = threadIdx.x == 0 ? set : set_late;
  kernel<<<1, 1>>>(data + threadIdx.x, 1);
}

KERNEL_CASE(launch_by_hand, 1, 1) {
  auto** buffer = static_cast<int**>(cudaGetParameterBuffer(alignof(int*), sizeof(int*)));
  *buffer = data;
  SHOW(cudaLaunchDevice(reinterpret_cast<void*>(count), buffer, dim3(2), dim3(3), 0, nullptr));
  SHOW(cudaLaunchDevice(reinterpret_cast<void*>(nothing), nullptr, dim3(1), dim3(1), 0, nullptr));
}

__global__ void say(int depth) {
  printf("depth %d\n", depth);
  if (depth < 3) say<<<1, 1>>>(depth + 1);
}
HOST_CASE(children_print) { say<<<1, 1>>>(0); }

__global__ void show_bytes(const int* data) {
  for (int index = 0; index < 5; ++index) printf("%08x ", data[index]);
  printf("\n");
}

KERNEL_CASE(memset_values, 1, 1) {
  int* to = data + 64;
  for (const int value : {0, 1, 0x5a, 0x1ff, -1}) {
    for (const int bytes : {2, 13, 16}) {
      for (int index = 0; index < 5; ++index) to[index] = 0x77777777;
      cudaMemsetAsync(to, value, bytes);
      show_bytes<<<1, 1>>>(to);
      to += 64;
    }
  }
}

KERNEL_CASE(long_memsets, 1, 1) {
  for (int index = 0; index < data_ints; ++index) data[index] = 7;
  cudaMemsetAsync(data + 64, 1, 8192);
  copy<<<1, 1>>>(data, data + 64);
  copy<<<1, 1>>>(data + 1, data + 2000);
  cudaMemset2DAsync(data + 3000, 256, 2, 128, 4);
  copy<<<1, 1>>>(data + 2, data + 3064);
}
