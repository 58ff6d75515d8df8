/// @file
/// Test data: seeded random inputs, poisoned outputs, and buffers on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace course::grading {

/// The next number of this case's random sequence. It is the same with every compiler.
std::uint64_t random_bits();

/// Any number of another such sequence, which a value of random_bits() names.
std::uint64_t random_bits_at(std::uint64_t sequence, std::uint64_t index);

/// `count` floats spread evenly over [low, high).
std::vector<float> random_floats(std::size_t count, float low = -1, float high = 1);

/// `count` whole numbers from low to high, both included, stored as T.
template <typename T = int>
std::vector<T> random_integers(std::size_t count, std::int64_t low, std::int64_t high) {
  std::vector<T> values(count);
  const auto choices = static_cast<std::uint64_t>(high - low) + 1;
  for (T& value : values) value = T(low + static_cast<std::int64_t>(random_bits() % choices));
  return values;
}

/// Fills memory with a pattern that is NaN in every float format, and an unlikely integer.
void fill_with_poison(void* memory, std::size_t bytes);
bool is_poison(const void* element, std::size_t bytes);

/// An output in which the matchers can tell which elements were never written.
template <typename T>
std::vector<T> poisoned(std::size_t count) {
  std::vector<T> values(count);
  fill_with_poison(values.data(), count * sizeof(T));
  return values;
}

/// Poisoned elements on either side of a buffer, in the same allocation. `{.before = 1}` makes a
/// pointer that is not 16-byte aligned. With none, the simulator sees every overrun by itself.
struct Margins {
  std::size_t before = 0;
  std::size_t after = 0;
};

/// The untyped part of DeviceBuffer.
class DeviceBytes {
 public:
  DeviceBytes(const void* contents, std::size_t bytes, Margins margin_bytes);
  DeviceBytes(const DeviceBytes&) = delete;
  DeviceBytes& operator=(const DeviceBytes&) = delete;
  ~DeviceBytes();

  [[nodiscard]] void* data() const { return allocation_ + margins_.before; }
  void read(void* destination) const;
  void write(const void* contents) const;

 private:
  std::byte* allocation_ = nullptr;
  std::size_t bytes_;
  Margins margins_;
};

/// A copy of a vector in device memory: `DeviceBuffer out(poisoned<float>(n))`.
template <typename T>
class DeviceBuffer {
 public:
  explicit DeviceBuffer(const std::vector<T>& values, Margins margins = {})
      : bytes_(values.data(), values.size() * sizeof(T),
               {margins.before * sizeof(T), margins.after * sizeof(T)}),
        size_(values.size()) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(bytes_.data()); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Waits for the device and copies back. Fails the check if a margin was written.
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size_);
    bytes_.read(values.data());
    return values;
  }

 private:
  DeviceBytes bytes_;
  std::size_t size_;
};

}  // namespace course::grading
