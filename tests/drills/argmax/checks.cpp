#include "grading/drill/drill.hpp"

void argmax(const float* in, int n, int* index);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

// The peak is 3, -0 or -1e38, by its sign. A quarter of the elements behind it are as large. Many
// of the others are only one float smaller, and some are minus infinity.
Values peaked(Index place, int sign) {
  const float peak = sign > 0 ? 3 : sign < 0 ? -1e38 : 0;
  const double just_below = sign == 0 ? -1e-30 : std::nextafter(peak, -HUGE_VALF);
  return [=, kind = whole_numbers(0, 7), gap = uniform(0, 2)](Index i) -> double {
    if (i == place) return sign == 0 ? -0.0 : peak;
    if (i > place && kind(i) < 2) return peak;
    if (kind(i) == 2) return -HUGE_VAL;
    return kind(i) == 3 ? just_below : just_below - gap(i) * std::max(1.0f, std::abs(peak));
  };
}

void pose(Problem& p) {
  const int n = p["n"], place = p["peak at"];
  const Values masked = [](Index) { return -HUGE_VAL; };
  const auto in = p.input<float>("in", n, p["all -inf"] ? masked : peaked(place, p["its sign"]));
  const auto index = p.output<int>("index", 1);
  index.expect([=] {
    Index best = 0;
    for (Index i = 1; i < n; ++i) best = in[i] > in[best] ? i : best;
    return std::vector{Expected(best)};
  });
  p.solve = [=] { argmax(in.data(), n, index.data()); };
}

// An answer that overlooks some elements is wrong only if the peak is among them.
Cases cases() {
  Cases all{{8, 2, 1, 0},   {1, 0, -1, 0},  {1, 0, -1, 1},       {2, 1, 0, 0},    {3, 2, -1, 0},
            {33, 32, 1, 0}, {257, 0, 0, 0}, {1023, 1022, -1, 0}, {5000, 0, -1, 1}};
  for (int step = 0; step < 32; ++step) all.push_back({2200, 67 * step + 1, step % 3 - 1, 0});
  constexpr int beyond_floats = (1 << 24) + 1;  // The first index that a float cannot hold
  all.push_back({beyond_floats + 1, beyond_floats, 1, 0});
  return joined(all,
                {{1'100'003, 1'100'002, 1, 0}, {600'001, 140'000, -1, 0}, {100'003, 70'001, 0, 0}});
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.3, "Carry the index along with the value, in a single pass.");
  require_mark(cost, {.what = "global atomics per 1024 elements",
                      .count = global_atomics,
                      .per = p["n"] / 1024.0,
                      .at_most = 16,
                      .advice = "Find the winner of a whole block first."});
}

const Checks checks({.parameters = {"n", "peak at", "its sign", "all -inf"},
                     .pose = pose,
                     .cases = cases(),
                     .largest = {{1'000'000'000, 999'999'999, 1, 0},
                                 {(1 << 25) + 1, 1 << 25, 1, 0}},
                     .fast = "one pass, and few atomics",
                     .measured = {{131'072, 90'001, 1, 0}},
                     .targets = targets});

}  // namespace
