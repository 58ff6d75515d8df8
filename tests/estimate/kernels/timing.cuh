// The main() of the programs in this folder, each of which defines cases().
//
//   PROGRAM        times every case on a GPU, and prints its name and its microseconds
//   PROGRAM NAME   launches that case once, for the simulator
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "course/cuda_check.hpp"

void cases();

constexpr int sms = 132;  // of an H100 or H200
constexpr int kilo = 1 << 10, mega = 1 << 20;

__host__ __device__ inline unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_count() { return gridDim.x * blockDim.x; }

// An argument that is allocated only if its case runs. With no `word`, it holds small floats.
struct Words {
  std::size_t count = 0;
  std::function<unsigned(unsigned)> word;
};

inline Words floats(std::size_t count) { return {count}; }
inline Words random_ints(std::size_t count, unsigned bound) {
  return {count, [=](unsigned i) { return scramble(i + 1) % bound; }};
}
inline Words random_floats(std::size_t count) {
  return {count, [](unsigned i) { return std::bit_cast<unsigned>(scramble(i + 1) * 0x1p-32f); }};
}

namespace timing {

inline std::string only_case;
inline std::vector<void*> allocations;

template <class Parameter>
Parameter argument(const Words& words) {
  void*& memory = allocations.emplace_back();
  CUDA_CHECK(cudaMalloc(&memory, 4 * words.count));
  if (words.word) {
    std::vector<unsigned> values(words.count);
    for (unsigned i = 0; i < values.size(); ++i) values[i] = words.word(i);
    CUDA_CHECK(cudaMemcpy(memory, values.data(), 4 * words.count, cudaMemcpyHostToDevice));
  } else {
    CUDA_CHECK(cudaMemset(memory, 0x3c, 4 * words.count));
  }
  return static_cast<Parameter>(memory);
}

template <class Parameter>
Parameter argument(const auto& value) {
  return static_cast<Parameter>(value);
}

inline double microseconds_each(const std::function<void()>& launch, int launches) {
  cudaEvent_t start, stop;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));
  launch();
  CUDA_CHECK(cudaEventRecord(start));
  for (int i = 0; i < launches; ++i) launch();
  CUDA_CHECK(cudaEventRecord(stop));
  CUDA_CHECK(cudaEventSynchronize(stop));
  float milliseconds = 0;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  CUDA_CHECK(cudaEventDestroy(start));
  CUDA_CHECK(cudaEventDestroy(stop));
  return 1000.0 * milliseconds / launches;
}

// The time of a case is the median of three batches, each of about a millisecond.
inline void run(const std::string& name, const std::function<void()>& launch) {
  if (only_case.empty()) {
    const int launches = std::clamp(int(1000 / microseconds_each(launch, 1)), 2, 200);
    double times[3];
    for (double& time : times) time = microseconds_each(launch, launches);
    std::sort(times, times + 3);
    std::printf("%s,%.2f\n", name.c_str(), times[1]);
  } else {
    launch();
  }
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  for (void* memory : allocations) CUDA_CHECK(cudaFree(memory));
  allocations.clear();
}

}  // namespace timing

struct Shape {
  dim3 grid, block;
  int shared_bytes = 0;
};

inline Shape threads(int count, int per_block = 256) {
  return {dim3((count + per_block - 1) / per_block), dim3(per_block)};
}

// A case that launches a kernel.
template <class... Parameters>
void kernel(const std::string& name, void (*code)(Parameters...), Shape shape,
            const auto&... arguments) {
  if (!timing::only_case.empty() && name != timing::only_case) return;
  std::tuple<Parameters...> values{timing::argument<Parameters>(arguments)...};
  auto pointers = std::apply([](auto&... each) { return std::vector<void*>{&each...}; }, values);
  const void* const function = reinterpret_cast<const void*>(code);
  CUDA_CHECK(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  shape.shared_bytes));
  timing::run(name, [&] {
    cudaLaunchKernel(function, shape.grid, shape.block, pointers.data(), shape.shared_bytes);
  });
}

// A case that calls a host function, which launches one kernel.
template <class... Parameters>
void call(const std::string& name, void (*function)(Parameters...), const auto&... arguments) {
  if (!timing::only_case.empty() && name != timing::only_case) return;
  const std::tuple<Parameters...> values{timing::argument<Parameters>(arguments)...};
  timing::run(name, [&] { std::apply(function, values); });
}

inline std::string operator/(const std::string& name, int number) {
  return name + '/' + std::to_string(number);
}

using namespace std::string_literals;

int main(int argc, char** argv) {
  if (argc > 1) timing::only_case = argv[1];
  cases();
}
