/// @file
/// What a lesson's `bench.cu` is written with. `course bench` links that file with each answer in
/// turn. It defines COURSE_BENCH_GPU when it builds for a GPU, and COURSE_BENCH_CUBLAS when cuBLAS
/// is installed too. Without a GPU it builds the file twice for the simulator: to count a small
/// workload, and with COURSE_BENCH_ESTIMATE to estimate the time of a GPU's from a sample.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace course::bench {

/// Each lesson's bench.cu defines this, and calls measure() once for each case.
void benchmark();

#if defined(COURSE_BENCH_GPU) || defined(COURSE_BENCH_ESTIMATE)
constexpr bool on_gpu = true;  ///< Choose a size that fills a GPU, real or estimated.
#else
constexpr bool on_gpu = false;  ///< Choose a size that is quick to simulate whole.
#endif

/// One workload, and the calls that compete on it. Each call may be made many times.
struct Case {
  std::string title;
  double bytes = 0;  ///< The least that one call must move, for GB/s; or
  double flops = 0;  ///< the arithmetic of one call, for TFLOP/s.
  std::function<void()> answer;

  std::string library_name;
  std::function<void()> library;  ///< Empty where there is none, or it is not installed.
  double goal = 0;                ///< The share of the library's speed that a solution reaches.

  /// Where the library is PyTorch: lines of Python, with `torch` imported. The last one is timed.
  std::vector<std::string> pytorch;

  /// Whether the answer's output is right; asked after both calls have run. Empty: not compared.
  std::function<bool()> agrees;

  /// Time by the host's clock, from an idle device to an idle device, for work on several streams.
  bool wall_clock = false;
};

void measure(const Case& workload);

/// Device memory whose bytes all start as 0xff.
class Bytes {
 public:
  explicit Bytes(std::size_t size);
  void* get() const { return memory_.get(); }
  std::size_t size() const { return size_; }

  /// Fills the memory with copies of `size` bytes from the host.
  void repeat(const void* pattern, std::size_t size);
  void read(std::size_t offset, void* to, std::size_t size) const;

 private:
  std::shared_ptr<void> memory_;
  std::byte* sparse_ = nullptr;  ///< In an estimate: the same memory, as the host reaches it
  std::size_t size_;
};

/// An array in device memory.
template <typename T>
class Array {
 public:
  explicit Array(std::size_t count) : bytes_(count * sizeof(T)) {}

  /// Holds `draw(random)` values, which repeat after a prime number of about a million elements.
  template <typename Draw>
  Array(std::size_t count, Draw draw, unsigned seed = 1) : Array(count) {
    std::mt19937 random(seed);
    std::vector<T> pattern(std::min<std::size_t>(count, 1'048'573));
    for (T& value : pattern) value = static_cast<T>(draw(random));
    bytes_.repeat(pattern.data(), pattern.size() * sizeof(T));
  }

  T* get() const { return static_cast<T*>(bytes_.get()); }
  std::size_t size() const { return bytes_.size() / sizeof(T); }

  /// `count` elements from `first` on, as floats.
  std::vector<float> floats(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    bytes_.read(first * sizeof(T), values.data(), count * sizeof(T));
    return {values.begin(), values.end()};
  }

  /// Up to 33 runs of elements, spread from the first element to the last.
  std::vector<T> sample() const {
    const std::size_t run = std::min<std::size_t>(size(), 4096);
    const std::size_t gaps = run < size() ? 32 : 0;
    std::vector<T> values((gaps + 1) * run);
    for (std::size_t i = 0; i <= gaps; ++i) {
      const std::size_t first = i == 0 ? 0 : (size() - run) * i / gaps;
      bytes_.read(first * sizeof(T), values.data() + i * run, run * sizeof(T));
    }
    return values;
  }

 private:
  Bytes bytes_;
};

/// Whether samples of two arrays differ by at most `tolerance` times the largest expected value.
template <typename T>
bool same(const Array<T>& actual, const Array<T>& expected, double tolerance = 0) {
  const std::vector<T> got = actual.sample();
  const std::vector<T> wanted = expected.sample();
  double largest = 0;
  for (const T& value : wanted) largest = std::max(largest, std::abs(static_cast<double>(value)));
  return std::equal(got.begin(), got.end(), wanted.begin(), wanted.end(), [&](T a, T b) {
    return std::abs(static_cast<double>(a) - static_cast<double>(b)) <= tolerance * largest;
  });
}

}  // namespace course::bench
