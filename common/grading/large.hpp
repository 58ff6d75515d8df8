/// @file
/// Checks an answer at the largest sizes that its task promises, from a sample of its blocks.
///
///     LargeProblem problem;
///     const auto in = problem.input<float>("in", n);
///     const auto out = problem.output<float>("out", n);
///     problem.solve = [=] { twice(in.data(), out.data(), n); };
///     problem.expected = [=](std::size_t i) { return 2 * in[i]; };
///     require_right_in_sample(problem);
///
/// All of it needs the simulator, so leave it out if on_gpu().
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "grading/sampled.hpp"

namespace course::grading {

inline constexpr int thousand_million = 1'000'000'000;

/// A size at which a grid of fixed size still runs to its end, one that a float rounds down to a
/// multiple of any likely tile, one that a float rounds up to such a multiple, and the largest.
inline constexpr std::array large_sizes{(1 << 25) + 1, 15 * (1 << 25) + 16, (1 << 26) - 1,
                                        thousand_million};

/// An array in device memory that starts as zeros, and costs only the pages that are written.
class LargeBytes {
 public:
  /// It starts `offset` elements into its allocation, and ends with it.
  LargeBytes(std::string name, std::size_t count, std::size_t element_bytes, std::size_t offset);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::size_t element_bytes() const { return element_bytes_; }
  [[nodiscard]] double bytes() const { return static_cast<double>(count_ * element_bytes_); }
  [[nodiscard]] const void* allocation() const { return memory_->device; }
  [[nodiscard]] bool contains(const void* device_address) const;

  /// The bytes of the allocation that the sampled blocks of a launch touched.
  [[nodiscard]] const sim::ByteRanges& ranges(const Launch& launch, Access access) const;
  /// Calls `visit` with each element that the sampled blocks of a launch touched, in order.
  void for_each_touched(const Launch& launch, Access access,
                        const std::function<void(std::size_t)>& visit) const;
  /// How many elements that is, over all launches.
  [[nodiscard]] double count_touched(const Observation& run, Access access) const;
  [[nodiscard]] bool was_touched(const Launch& launch, Access access, std::size_t index) const;

  /// Convert an element from and to a number.
  double (*load)(const std::byte*) = nullptr;
  void (*store)(std::byte*, float) = nullptr;

  [[nodiscard]] std::byte* on_host(std::size_t index) const {
    return memory_->host + (offset_ + index) * element_bytes_;
  }
  [[nodiscard]] void* on_device() const {
    return static_cast<std::byte*>(memory_->device) + offset_ * element_bytes_;
  }

 private:
  std::string name_;
  std::size_t count_, element_bytes_, offset_;
  std::shared_ptr<cudart::SparseMemory> memory_;
};

/// A copy refers to the same memory.
template <typename T>
class LargeArray : public LargeBytes {
 public:
  LargeArray(std::string name, std::size_t count, std::size_t offset = 0)
      : LargeBytes(std::move(name), count, sizeof(T), offset) {
    using Number = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
    load = [](const std::byte* element) -> double {
      return static_cast<Number>(*reinterpret_cast<const T*>(element));
    };
    store = [](std::byte* element, float value) { *reinterpret_cast<T*>(element) = T(value); };
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(on_device()); }
  [[nodiscard]] double operator[](std::size_t index) const { return load(on_host(index)); }
};

/// One call of an exercise, with the arrays that it must read or write from end to end.
struct LargeProblem {
  template <typename T>
  LargeArray<T> input(std::string name, std::size_t count, std::size_t offset = 0) {
    return add<T>(inputs, {std::move(name), count, offset});
  }
  template <typename T>
  LargeArray<T> output(std::string name, std::size_t count, std::size_t offset = 0) {
    return add<T>(outputs, {std::move(name), count, offset});
  }

  /// The least that the call must read and write.
  [[nodiscard]] double data_bytes() const;

  std::function<void()> solve;
  /// An element of the first output, from what the inputs hold now. Leave it empty unless one block
  /// alone can work an element out.
  std::function<double(std::size_t)> expected;
  sim::Sampling sampling;
  std::vector<std::shared_ptr<LargeBytes>> inputs, outputs;

 private:
  template <typename T>
  static LargeArray<T> add(std::vector<std::shared_ptr<LargeBytes>>& list, LargeArray<T> array) {
    list.push_back(std::make_shared<LargeArray<T>>(array));
    return array;
  }
};

inline bool is_transfer(const Call& call) {
  return call.work == cudart::Work::copy || call.work == cudart::Work::memset;
}

/// Follows a value that is wrong only at a large size.
inline constexpr const char* advice_on_large_sizes =
    "Look for an index or a size that is kept in too narrow a type, or a limit that only large "
    "data reaches.";

/// True if nothing outside the sample can have a say in the values that the last launch writes.
bool last_launch_stands_alone(const Observation& run, const LargeProblem& problem);

/// Of the launches of a sampled run, the one whose sample read most of an array.
Call launch_that_reads_most(const Observation& run, const LargeBytes& array);

/// Fails if the launches of a sampled run are too small to read or write all of an array.
void require_reached(const Observation& run, const LargeBytes& array, Access access);

/// Fails if a call or launch is refused, if a sampled block makes a mistake or writes a wrong
/// value, or if the grid is too small to reach every element. Returns the run on inputs of zeros.
Observation require_right_in_sample(const LargeProblem& problem);

}  // namespace course::grading
