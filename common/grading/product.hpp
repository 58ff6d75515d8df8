/// @file
/// Checks of a matrix product c = a * b, from float or half inputs.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/latency.hpp"
#include "grading/sass_lines.hpp"

namespace course::grading {

/// a is m x k, b is k x n and c is m x n.
struct Shape {
  int m, n, k;

  [[nodiscard]] double multiply_adds() const { return 1.0 * m * n * k; }
};

template <typename T>
using Product = void (*)(const T* a, const T* b, float* c, int m, int n, int k);

/// Requires the right product of random matrices, and returns what it cost on the simulator.
template <typename T>
Cost require_product(Product<T> multiply, Shape shape) {
  const int m = shape.m;
  const int n = shape.n;
  const int k = shape.k;
  // Over a long k the bound on rounding could hide a lost term. Small whole numbers need no bound.
  const bool exact = k > 256;
  const auto draw = [&](int count) {
    const auto values = exact ? random_integers<float>(count, -3, 3) : random_floats(count);
    return std::vector<T>(values.begin(), values.end());
  };
  const std::vector<T> a = draw(m * k);
  const std::vector<T> b = draw(k * n);
  const std::vector<float> wide_b(b.begin(), b.end());
  std::vector<double> expected(m * n);
  for (int row = 0; row < m; ++row) {
    for (int i = 0; i < k; ++i) {
      const double factor = static_cast<float>(a[row * k + i]);
      const float* from = wide_b.data() + i * n;
      double* to = expected.data() + row * n;
      for (int col = 0; col < n; ++col) to[col] += factor * from[col];
    }
  }

  const DeviceBuffer device_a(a), device_b(b);
  const DeviceBuffer c(poisoned<float>(m * n));
  const auto call = [&] { multiply(device_a.data(), device_b.data(), c.data(), m, n, k); };
  Cost cost;
  if (on_gpu() || shape.multiply_adds() == 0) {
    call();
  } else {
    cost = cost_of(call);
  }
  // No value of b is above 1, so a row of a bounds the magnitudes of a sum's terms. Tensor cores
  // round towards zero, which doubles the error. Float sums in any order meet this, and half sums
  // do not.
  double magnitude = 0;
  for (int row = 0; row < m; ++row) {
    double sum = 0;
    for (int i = 0; i < k; ++i) sum += std::abs(static_cast<float>(a[row * k + i]));
    magnitude = std::max(magnitude, sum);
  }
  const Tolerance tolerance{.relative = 0,
                            .absolute = exact ? 0 : 2 * (k + 1) * unit_roundoff * magnitude};
  REQUIRE_THAT(c.read(), CloseTo(expected, tolerance).named("c").with_columns(n));
  return cost;
}

/// Each step must also meet the targets of those before it, but only its own are worth a note.
enum class Step { this_one, earlier };

inline void require_mark(const Cost& cost, Step step, const Mark& target) {
  if (step == Step::this_one || misses(cost, target)) require_mark(cost, target);
}

/// The SASS of the kernel that did the most work.
inline binary::Listing busiest_sass(const Cost& cost, std::string_view image = "sm_86") {
  const std::vector<Call> launches = cost.run.launches();
  const auto busiest = std::ranges::max_element(
      launches, {}, [](const Call& call) { return call.launch->profile.total.instructions; });
  return listing_of(busiest->launch->symbol, image);
}

/// Requires that at least `at_least` instructions of `arithmetic` can run while the main loop's
/// loads are under way.
inline void require_hidden_loads(const Cost& cost, const std::string& arithmetic,
                                 std::size_t at_least, const std::string& advice) {
  const auto flight = least_hidden_load(busiest_sass(cost), arithmetic);
  if (!flight) {
    fail(fmt::format("No loop has both loads from global memory and {}. {}", arithmetic, advice));
  }
  const std::string figure =
      fmt::format("{} {} can run while a load is under way", flight->work, arithmetic);
  REQUIRE_OR_SAY(flight->work >= at_least, "{}; the target is at least {}.\n{}\n{}\n{}", figure,
                 at_least, at_instruction(flight->load, "asks for the data"),
                 flight->wait ? at_instruction(*flight->wait, "waits for it") : "", advice);
  note(figure);
}

}  // namespace course::grading
