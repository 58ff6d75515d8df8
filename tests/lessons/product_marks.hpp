/// @file
/// The marks that the two lessons on matrix products share.
#pragma once

#include "grading/product.hpp"

namespace course::grading {

/// Whole tiles of any likely size, so that the marks do not count work at the edges.
inline constexpr Shape marked{.m = 256, .n = 256, .k = 64};

template <typename T>
void require_shape(Product<T> multiply, Shape shape) {
  CASE("m = {}, n = {}, k = {}", shape.m, shape.n, shape.k);
  require_product(multiply, shape);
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
