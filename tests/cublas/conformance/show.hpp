// How the conformance program prints its calls, and what all its groups share.
#pragma once

#include <cstdio>
#include <map>
#include <string>

#include "../arrays.hpp"
#include "../declarations.hpp"

inline std::map<std::string, void (*)()> groups;

/// Each group runs in a process of its own, with a new handle.
#define GROUP(name)                                                 \
  void name();                                                      \
  const bool name##_is_listed = groups.emplace(#name, name).second; \
  void name()

inline cublasHandle_t handle;
inline constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, H = CUBLAS_OP_C;
inline constexpr cudaDataType f16 = CUDA_R_16F, bf16 = CUDA_R_16BF, f32 = CUDA_R_32F,
                              f64 = CUDA_R_64F, c32 = CUDA_C_32F, c64 = CUDA_C_64F, i8 = CUDA_R_8I,
                              i32 = CUDA_R_32I;
inline const float zero = 0, one = 1, two = 2;

inline std::string name_of(cudaDataType type) {
  const std::map<int, const char*> names{{f16, "f16"}, {bf16, "bf16"}, {f32, "f32"}, {f64, "f64"},
                                         {c32, "c32"}, {c64, "c64"},   {i8, "i8"},   {i32, "i32"}};
  return names.at(type);
}

/// A few numbers are printed to two decimals. Many are summed, each with a weight for its place.
inline std::string text_of(const std::vector<double>& values) {
  const auto number = [](double value) {
    char text[32];
    std::snprintf(text, sizeof text, " %.12g", std::round(value * 100) / 100 + 0.0);
    return std::string(std::isnan(value) ? " nan" : text);
  };
  std::string text;
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += values[i] * static_cast<double>(i % 251 + 1);
    if (values.size() <= 32) text += number(values[i]);
  }
  return values.size() <= 32 ? text : " checksum" + number(sum);
}
inline std::string text_of(const Array& array) { return text_of(array.values()); }
inline std::string text_of(const Scalar& scalar) { return text_of(scalar.values()); }
inline std::string text_of(double value) { return text_of(std::vector{value}); }
inline std::string text_of(cublasStatus_t status) {
  return std::string(" ") + (cublasGetStatusName(status) + std::strlen("CUBLAS_STATUS_"));
}
inline std::string text_of(cudaError_t error) { return std::string(" ") + cudaGetErrorName(error); }

inline void heading(const std::string& text) { std::printf("# %s\n", text.c_str()); }

template <class... Results>
void show(const std::string& call, const Results&... results) {
  std::string line = call + " ->";
  ((line += text_of(results)), ...);
  std::puts(line.c_str());
}

/// Makes the call. Then prints it, its status, and whatever follows it here.
#define SHOW(call, ...)                               \
  do {                                                \
    const auto returned = call;                       \
    show(#call, returned __VA_OPT__(, ) __VA_ARGS__); \
  } while (false)
