// Arrays and scalars of any of cuBLAS's types. They hold small integers, whose sums and products
// are exact in every order.
#pragma once

#include <cuda_runtime_api.h>
#include <library_types.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

/// The real numbers in one element: two if it is complex.
inline std::size_t parts_of(cudaDataType type) {
  return type == CUDA_C_32F || type == CUDA_C_64F ? 2 : 1;
}

inline std::size_t part_bytes(cudaDataType type) {
  if (type == CUDA_R_8I || type == CUDA_R_8U) return 1;
  if (type == CUDA_R_16F || type == CUDA_R_16BF) return 2;
  return type == CUDA_R_64F || type == CUDA_C_64F ? 8 : 4;
}

/// `value` must be one that the type holds exactly, or a NaN.
inline void encode(double value, cudaDataType type, void* to) {
  const auto single = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  std::uint64_t bits = part_bytes(type) == 8 ? std::bit_cast<std::uint64_t>(value) : single;
  if (type == CUDA_R_16BF) bits = single >> 16;
  if (type == CUDA_R_16F && value != 0) {
    bits = (single >> 16 & 0x8000) | (((single & 0x7fffffff) >> 13) - (112 << 10));
  }
  if (type == CUDA_R_32I || part_bytes(type) == 1) bits = static_cast<std::int64_t>(value);
  std::memcpy(to, &bits, part_bytes(type));
}

inline double decode(const void* from, cudaDataType type) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, from, part_bytes(type));
  const auto word = static_cast<std::uint32_t>(bits);
  if (type == CUDA_R_8I) return static_cast<std::int8_t>(word);
  if (type == CUDA_R_32I || type == CUDA_R_8U) return static_cast<std::int32_t>(word);
  if (type == CUDA_R_16BF) return std::bit_cast<float>(word << 16);
  if (type == CUDA_R_16F) {
    return std::bit_cast<float>((word & 0x8000) << 16 | (word & 0x7fff) << 13) * 0x1p112;
  }
  return part_bytes(type) == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(word);
}

/// A number in host memory. It converts to a pointer of any type.
class Scalar {
 public:
  Scalar(cudaDataType type, double real, double imaginary = 0) : type_(type) {
    encode(real, type, bytes_);
    if (parts_of(type) == 2) encode(imaginary, type, bytes_ + part_bytes(type));
  }
  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(bytes_);
  }
  [[nodiscard]] std::vector<double> values() const {
    if (parts_of(type_) == 1) return {decode(bytes_, type_)};
    return {decode(bytes_, type_), decode(bytes_ + part_bytes(type_), type_)};
  }

 private:
  cudaDataType type_;
  alignas(16) mutable char bytes_[16] = {};
};

/// A buffer in device memory. It converts to a pointer of any type.
class Array {
 public:
  /// Integers from -3 to 3, which depend on the seed.
  Array(cudaDataType type, std::size_t count, unsigned seed)
      : type_(type), parts_(count * parts_of(type)) {
    cudaMalloc(&data_, parts_ * part_bytes(type));
    std::vector<double> numbers(parts_);
    for (double& number : numbers) {
      seed = seed * 1664525 + 1013904223;
      number = static_cast<int>(seed >> 16) % 7 - 3;
    }
    assign(numbers);
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(data_); }

  template <class T>
  operator T*() const {
    return static_cast<T*>(data_);
  }
  /// The address of an element.
  template <class T = float>
  [[nodiscard]] T* at(std::size_t index) const {
    return reinterpret_cast<T*>(static_cast<char*>(data_) +
                                index * parts_of(type_) * part_bytes(type_));
  }

  /// Repeats the numbers until the buffer is full.
  void assign(const std::vector<double>& numbers) const {
    std::vector<char> bytes(parts_ * part_bytes(type_));
    for (std::size_t i = 0; i < parts_; ++i) {
      encode(numbers[i % numbers.size()], type_, &bytes[i * part_bytes(type_)]);
    }
    cudaMemcpy(data_, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
  }

  [[nodiscard]] std::vector<double> values() const {
    std::vector<char> bytes(parts_ * part_bytes(type_));
    cudaMemcpy(bytes.data(), data_, bytes.size(), cudaMemcpyDeviceToHost);
    std::vector<double> numbers(parts_);
    for (std::size_t i = 0; i < parts_; ++i) {
      numbers[i] = decode(&bytes[i * part_bytes(type_)], type_);
    }
    return numbers;
  }

 private:
  cudaDataType type_;
  std::size_t parts_;
  void* data_ = nullptr;
};

/// An array of pointers in device memory, for the batched functions.
class Pointers {
 public:
  explicit Pointers(const std::vector<void*>& pointers) {
    cudaMalloc(&data_, pointers.size() * sizeof(void*));
    cudaMemcpy(data_, pointers.data(), pointers.size() * sizeof(void*), cudaMemcpyHostToDevice);
  }
  Pointers(const Pointers&) = delete;
  ~Pointers() { cudaFree(data_); }

  template <class T>
  operator T*() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_ = nullptr;
};
