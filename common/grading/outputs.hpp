/// @file
/// Matchers for a kernel's output: `REQUIRE_THAT(out.read(), CloseTo(expected).named("out"))`.
#pragma once

#include <catch2/matchers/catch_matchers_templated.hpp>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace course::grading {

/// An element may differ by `absolute + relative * |expected|`. NaN is close to nothing.
struct Tolerance {
  double relative = 1e-5;
  double absolute = 1e-6;
};

/// The most by which one float operation can be off, as a share of its result. A sum of n terms, in
/// any order, is off by at most n times this share of the sum of their magnitudes.
inline constexpr double unit_roundoff = 0x1p-24;

/// A view of numbers of any type, __half included.
struct Numbers {
  template <typename T>
  explicit Numbers(const std::vector<T>& values) : Numbers(std::span(values)) {}
  template <typename T>
  explicit Numbers(std::span<T> values)
      : data(values.data()), count(values.size()), size(sizeof(T)), whole(std::is_integral_v<T>) {
    value_of = [](const void* element) -> long double {
      using Arithmetic = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
      return static_cast<Arithmetic>(*static_cast<const T*>(element));
    };
  }

  [[nodiscard]] const void* address(std::size_t i) const {
    return static_cast<const std::byte*>(data) + i * size;
  }
  [[nodiscard]] long double at(std::size_t i) const { return value_of(address(i)); }

  const void* data;
  std::size_t count;
  std::size_t size;
  bool whole;
  long double (*value_of)(const void*);
};

/// Shows the first wrong elements, says which were never written, tells a rounding error from a
/// logic error, and draws where the wrong ones lie. Use it within one statement.
class CloseTo : public Catch::Matchers::MatcherGenericBase {
 public:
  template <typename T>
  explicit CloseTo(const std::vector<T>& expected, Tolerance tolerance = {})
      : expected_(expected), tolerance_(tolerance) {}

  /// What the learner's code calls this buffer.
  CloseTo& named(std::string name);
  /// Treats it as a row-major matrix.
  CloseTo& with_columns(std::size_t columns);

  /// Give it the very memory that the GPU's result was copied to, as a vector or a span. That is
  /// how `course why` finds the element on the GPU.
  template <typename Range>
  bool match(const Range& actual) const {
    return compare(Numbers(actual));
  }
  std::string describe() const override { return explanation_; }

 private:
  bool compare(const Numbers& actual) const;

  Numbers expected_;
  Tolerance tolerance_;
  std::string name_ = "output";
  std::size_t columns_ = 0;
  mutable std::string explanation_;
};

/// CloseTo with no tolerance.
template <typename T>
CloseTo EqualTo(const std::vector<T>& expected) {
  return CloseTo(expected, {.relative = 0, .absolute = 0});
}

}  // namespace course::grading
