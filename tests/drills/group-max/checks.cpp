#include "grading/drill/drill.hpp"

void group_max(const float* values, const int* groups, int n, float* largest, int group_count);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"], group_count = p["group_count"];
  const Values group = whole_numbers(0, group_count - 1);
  // Groups differ in what they hold. Half of them have nothing above zero.
  const auto value = [=, number = uniform()](Index i) -> double {
    const double x = number(i);
    switch (static_cast<int>(group(i)) % 8) {
      case 1:
        return x - 2;
      case 2:
        return x < 0 ? x : -0.0;
      case 3:
        return x < 0 ? -HUGE_VAL : -3e38 + 1e38 * x;
      case 4:
        return x < 0.9 ? 1e38 * x : HUGE_VAL;
      case 5:
        return -HUGE_VAL;
      case 6:
        return 1e-30 * x;
      default:
        return x;
    }
  };
  const auto values = p.input<float>("values", n, value);
  const auto groups = p.input<int>("groups", n, group);
  const auto largest = p.output<float>("largest", group_count);
  largest.expect([=] {
    std::vector<double> best(group_count, -HUGE_VAL);
    for (Index i = 0; i < n; ++i) best[groups[i]] = std::max(best[groups[i]], values[i]);
    return std::vector<Expected>(best.begin(), best.end());
  });
  p.solve = [=] { group_max(values.data(), groups.data(), n, largest.data(), group_count); };
}

void targets(const Cost& cost, const Problem& p) {
  require_mark(cost, {.what = "global atomics per 1024 values",
                      .count = global_atomics,
                      .per = p["n"] / 1024.0,
                      .at_most = 128,
                      .advice = "Let each block find its own maxima first, in shared memory."});
  require_traffic(cost, p, 1.5, "Read each value once, with neighbouring threads side by side.");
}

// A value that is left out shows only if it is its group's largest, so many cases have small
// groups.
const Checks checks({.parameters = {"n", "group_count"},
                     .pose = pose,
                     .cases = {{8, 3},
                               {0, 5},
                               {1, 1},
                               {2, 1000},
                               {3, 1024},
                               {31, 1024},
                               {33, 257},
                               {257, 1024},
                               {256, 1},
                               {1023, 1024},
                               {4101, 8},
                               {8193, 1023},
                               {300'001, 300},
                               {40'003, 1000}},
                     .largest = {{1'000'000'000, 16}, {(1 << 25) + 1, 1024}},
                     .fast = "few atomics reach global memory",
                     .measured = {{131'072, 16}},
                     .targets = targets});

}  // namespace
