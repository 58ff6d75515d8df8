// What the small programs in this folder share.
#pragma once

#include <cuda_runtime.h>

#include <cstdlib>
#include <vector>

#include "course/cuda_check.hpp"

// An array in device memory, of values between 0 and 1.
class Floats {
 public:
  explicit Floats(int count) {
    std::vector<float> values(count);
    for (int i = 0; i < count; ++i) values[i] = static_cast<float>(1 + i % 15) / 16;
    CUDA_CHECK(cudaMalloc(&data, count * sizeof(float)));
    CUDA_CHECK(cudaMemcpy(data, values.data(), count * sizeof(float), cudaMemcpyHostToDevice));
  }
  Floats(const Floats&) = delete;
  ~Floats() { CUDA_CHECK(cudaFree(data)); }

  float* data = nullptr;
};

// The program's argument, or else the size that the lesson's text uses.
inline int size_from(int argc, char** argv, int usual) {
  return argc > 1 ? std::atoi(argv[1]) : usual;
}
