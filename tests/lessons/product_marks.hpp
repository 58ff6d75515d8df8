/// @file
/// The targets that the lessons on matrix products share.
#pragma once

#include "grading/product.hpp"
#include "grading/spread.hpp"

namespace course::grading {

/// Whole tiles of any likely size, so that the targets do not count work at the edges.
inline constexpr Shape marked{.m = 256, .n = 256, .k = 64};

inline constexpr int longest_side = 32768;
/// The largest c, with a k so short that a block can be run to its end.
inline constexpr Shape largest_output{.m = longest_side, .n = longest_side, .k = 16};
inline constexpr Shape largest{.m = longest_side, .n = longest_side, .k = longest_side};

template <typename T>
LargeProblem large_product(Product<T> multiply, Shape shape) {
  const std::size_t m = shape.m;
  const std::size_t n = shape.n;
  const std::size_t k = shape.k;
  LargeProblem problem;
  const auto a = problem.input<T>("a", m * k);
  const auto b = problem.input<T>("b", k * n);
  const auto c = problem.output<float>("c", m * n);
  problem.solve = [=] { multiply(a.data(), b.data(), c.data(), shape.m, shape.n, shape.k); };
  problem.expected = [=](std::size_t index) {
    double sum = 0;
    for (std::size_t i = 0; i < k; ++i) sum += a[index / n * k + i] * b[i * n + index % n];
    return sum;
  };
  problem.sampling = {.blocks = 8, .steps_in_block = 200'000};
  // No block gets to the end of the longest k, so the last and the first make only a start.
  if (shape.k == longest_side) problem.sampling = {.blocks = 2, .steps_in_block = 1};
  return problem;
}

template <typename T>
void require_shape(Product<T> multiply, Shape shape) {
  CASE("m = {}, n = {}, k = {}", shape.m, shape.n, shape.k);
  if (shape.m < longest_side) {
    require_product(multiply, shape);
  } else if (!on_gpu()) {
    require_right_in_sample(large_product(multiply, shape));
  }
}

/// `amount` is 16 bytes in the lesson's own words, such as "four floats".
inline void require_16_byte_loads(const Cost& cost, Step step, const std::string& amount,
                                  const std::string& advice) {
  require_mark(cost, step,
               {.what = "global load instructions for every " + amount,
                .count = [](const Counters& c) { return c.global_loads.threads; },
                .per = cost.total.global_loads.bytes / 16.0,
                .at_most = 1.25,
                .advice = advice});
}

}  // namespace course::grading
