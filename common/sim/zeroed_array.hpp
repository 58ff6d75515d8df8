/// @file
/// A large array of zeros that takes memory only where it is touched.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace course::sim {

struct Free {
  void operator()(void* data) const { std::free(data); }
};

template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t size)
      : data_(static_cast<T*>(std::calloc(size + 1, sizeof(T)))) {
    if (!data_) throw std::bad_alloc();
  }

  T& operator[](std::size_t index) const { return data_.get()[index]; }

 private:
  std::unique_ptr<T, Free> data_;
};

}  // namespace course::sim
