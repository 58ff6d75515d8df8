// What the groups of the conformance program share. Each prints one line for each thing that it
// observes, and the simulator must print what a real GPU printed.
#pragma once

#include <cuda.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define VALUE(...) std::printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))

inline void show(const char* call, CUresult result) {
  const char* name = "?";
  cuGetErrorName(result, &name);
  std::printf("%s -> %s\n", call, name);
}

inline void show(const char* call, cudaError_t result) {
  std::printf("%s -> %s\n", call, cudaGetErrorName(result));
  cudaGetLastError();
}

__global__ void runtime_fill(int* out, int value) { out[threadIdx.x] = value; }

/// The bytes of a file and a zero, which last until the program ends.
inline char* contents(const char* path, size_t* size = nullptr) {
  constexpr size_t room = 1 << 20;
  auto* bytes = static_cast<char*>(std::calloc(room, 1));
  std::FILE* file = std::fopen(path, "rb");
  const size_t read = std::fread(bytes, 1, room - 1, file);
  if (size != nullptr) *size = read;
  std::fclose(file);
  return bytes;
}

inline CUcontext new_context(unsigned flags = 0) {
  CUcontext context = nullptr;
  cuCtxCreate_v4(&context, nullptr, flags, 0);
  return context;
}

inline CUcontext current() {
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

inline CUfunction function_in(CUmodule module, const char* name) {
  CUfunction function = nullptr;
  cuModuleGetFunction(&function, module, name);
  return function;
}

inline int word_at(CUdeviceptr address) {
  int word = -1;
  cuMemcpyDtoH(&word, address, sizeof word);
  return word;
}

inline CUresult launch(CUfunction function, unsigned threads, void** arguments,
                       CUstream stream = nullptr) {
  return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr);
}

/// A context with the module of kernels.cu, a buffer of zeros and a stream.
struct Bench {
  Bench() {
    cuInit(0);
    context = new_context();
    cuModuleLoad(&module, "kernels.cubin");
    fill = function_in(module, "fill");
    cuMemAlloc(&buffer, bytes);
    cuMemsetD8(buffer, 0, bytes);
    cuStreamCreate(&stream, 0);
  }

  void linger(CUstream in = nullptr) const {
    int microseconds = 30000;
    void* duration[] = {&microseconds};
    launch(function_in(module, "linger"), 1, duration, in);
  }

  static constexpr size_t bytes = 4096;
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction fill = nullptr;
  CUdeviceptr buffer = 0;
  CUstream stream = nullptr;
  int value = 5;
  void* arguments[2] = {&buffer, &value};
};
