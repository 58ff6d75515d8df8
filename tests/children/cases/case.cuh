// What all the cases share. Each runs in a process of its own, and prints what it saw.
#pragma once

#include <cstdio>
#include <cstring>

struct Case {
  const char* name;
  void (*run)(int* data);
  const Case* next;
  static inline const Case* last = nullptr;

  Case(const char* case_name, void (*body)(int*)) : name(case_name), run(body), next(last) {
    last = this;
  }
};

/// `data` has this many ints, all 0 at first. The first four are printed at the end.
constexpr int data_ints = 4096;

/// A case whose body is host code.
#define HOST_CASE(name)                \
  void name(int* data);                \
  const Case name##_case(#name, name); \
  void name(int* data)

/// A case whose body is a kernel, which the host launches in that shape.
#define KERNEL_CASE(name, blocks, threads)                                           \
  __global__ void name(int* data);                                                   \
  const Case name##_case(#name, [](int* data) { name<<<blocks, threads>>>(data); }); \
  __global__ void name(int* data)

/// Prints what a call of the device runtime returns, and the last error that it leaves.
#define SHOW(call)                                                              \
  do {                                                                          \
    const cudaError_t returned = (call);                                        \
    printf("%s: %d, then %d\n", #call, int(returned), int(cudaGetLastError())); \
  } while (false)

#define SHOW_LAUNCH(...)                                       \
  do {                                                         \
    __VA_ARGS__;                                               \
    printf("%s: %d\n", #__VA_ARGS__, int(cudaGetLastError())); \
  } while (false)

/// Takes long enough on a GPU for any work that does not wait to overtake it.
__device__ void dawdle() {
  for (int turn = 0; turn < 8; ++turn) __nanosleep(1000000);
}

__device__ cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

__device__ cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  return event;
}

__global__ void nothing() {}
__global__ void set(int* to, int value) { *to = value; }
__global__ void set_late(int* to, int value) {
  dawdle();
  *to = value;
}
__global__ void copy(int* to, const int* from) { *to = *from; }
__global__ void copy_late(int* to, const int* from) {
  dawdle();
  *to = *static_cast<const volatile int*>(from);
}
__global__ void count(int* total) { atomicAdd(total, 1); }
