// Small programs, each run in a process of its own as `scenarios NAME`. The test reads these files.
//
//   LEGAL(name)                     gets no finding and exits with 0, on a GPU too
//   QUIET(name)                     is legal, and gets no note either
//   MISTAKE(name, "kind", "words")  gets one finding, which has these words and names every line
//                                   of the scenario that is marked "here"
//   NOTE(name, "kind", "words")     is legal, and gets one such note
//   SPECIAL(name)                   has a test of its own
//
// A MISTAKE with the comment "needs glibc's malloc" is skipped under a sanitizer.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <unistd.h>

struct Scenario {
  Scenario(const char* scenario_name, void (*body)())
      : name(scenario_name), run(body), next(first) {
    first = this;
  }
  const char* name;
  void (*run)();
  const Scenario* next;
  static inline const Scenario* first = nullptr;
};

#define SPECIAL(name)                                 \
  inline void name();                                 \
  inline const Scenario scenario_##name(#name, name); \
  inline void name()
#define LEGAL(name) SPECIAL(name)
#define QUIET(name) SPECIAL(name)
#define NOTE(name, kind, words) SPECIAL(name)
#define MISTAKE(name, kind, words) SPECIAL(name)

#define EXPECT(condition) expect(condition, #condition)
inline void expect(bool holds, const char* condition) {
  if (holds) return;
  std::fprintf(stderr, "expected %s\n", condition);
  std::exit(9);
}

constexpr int n = 256;
constexpr size_t bytes = n * sizeof(int);

__global__ void fill(int* out, int value) { out[threadIdx.x] = value; }
__global__ void increment(int* data) { data[threadIdx.x] += 1; }
__global__ void move(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x] + 1; }
__global__ void spin_until_set(volatile int* flag) {
  while (*flag == 0) continue;
}

// Owners, so that a scenario has no mistake but the one that it is about.
struct Device {
  explicit Device(size_t size = bytes) {
    cudaMalloc(&p, size);
    cudaMemset(p, 0, size);
    cudaStreamSynchronize(nullptr);
  }
  ~Device() { cudaFree(p); }
  int first() const {
    int value = -1;
    cudaMemcpy(&value, p, sizeof value, cudaMemcpyDeviceToHost);
    return value;
  }
  int* p = nullptr;
};

struct Pinned {
  explicit Pinned(size_t size = bytes) {
    cudaMallocHost(&p, size);
    std::memset(p, 0, size);
  }
  ~Pinned() { cudaFreeHost(p); }
  int* p = nullptr;
};

struct Managed {
  explicit Managed(size_t size = bytes) {
    cudaMallocManaged(&p, size);
    std::memset(p, 0, size);
  }
  ~Managed() { cudaFree(p); }
  int* p = nullptr;
};

struct Stream {
  explicit Stream(unsigned flags = cudaStreamDefault) { cudaStreamCreateWithFlags(&s, flags); }
  ~Stream() { cudaStreamDestroy(s); }
  operator cudaStream_t() const { return s; }
  cudaStream_t s = nullptr;
};

struct Event {
  Event() { cudaEventCreate(&e); }
  ~Event() { cudaEventDestroy(e); }
  operator cudaEvent_t() const { return e; }
  cudaEvent_t e = nullptr;
};

inline volatile int sink;
