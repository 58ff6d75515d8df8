// What the shapes share. A shape is a namespace with a PROGRAM. The comment after its name is the
// kind of finding that it must get, on a line marked "// here", or else "legal". Each is compiled
// twice; where `fixed` is true it must get no finding, and every EXPECT must hold.
// The kind may be that of a note. The word "optimized" after it says that -G hides the mistake.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

inline std::map<std::string, int (*)()> programs;

inline bool add_program(const std::string& name, bool fixed, int (*program)()) {
  return programs.emplace(name + (fixed ? " fixed" : ""), program).second;
}

inline std::vector<void*> buffers;

inline int finish_program() {
  const cudaError_t error = cudaDeviceSynchronize();
  for (void* buffer : buffers) cudaFree(buffer);
  return error == cudaSuccess ? 0 : 1;
}

#define PROGRAM                                                                       \
  void run();                                                                         \
  const bool added = add_program(__FILE_NAME__ ":" + std::to_string(__LINE__), fixed, \
                                 [] { return run(), finish_program(); });             \
  void run()

#define EXPECT(condition) \
  if (fixed && !(condition)) std::printf("wrong result at line %d\n", __LINE__)

template <class T = int>
T* unset(int count) {
  T* buffer = nullptr;
  cudaMalloc(&buffer, count * sizeof(T));
  buffers.push_back(buffer);
  return buffer;
}

template <class T = int>
T* zeros(int count) {
  T* buffer = unset<T>(count);
  cudaMemset(buffer, 0, count * sizeof(T));
  return buffer;
}

/// 0, 1, 2 and so on.
template <class T = int>
T* counting(int count) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>(i);
  T* buffer = unset<T>(count);
  cudaMemcpy(buffer, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return buffer;
}

template <class T>
T fetch(const T* element) {
  T value{};
  cudaMemcpy(&value, element, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

__device__ inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

constexpr unsigned whole_warp = 0xffffffff;
