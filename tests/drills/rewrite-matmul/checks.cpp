#include "grading/drill/drill.hpp"

void linear(const float* x, const float* w, float* y, int m, int n, int k);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index m = p["m"], n = p["n"], k = p["k"];
  const auto x = p.input<float>("x", m * k, uniform());
  const auto w = p.input<float>("w", n * k, uniform());
  const auto y = p.output<float>("y", m * n, {.columns = n});
  y.expect([=](Index i) {
    Sum sum;
    for (Index j = 0; j < k; ++j) sum += x[i / n * k + j] * w[i % n * k + j];
    return sum;
  });
  p.solve = [=] { linear(x.data(), w.data(), y.data(), m, n, k); };
}

void targets(const Cost& cost, const Problem& p) {
  const double per = 1.0 * p["m"] * p["n"] * p["k"];
  require_mark(cost,
               {.what = "bytes from global memory per multiply-add",
                .count = bytes_loaded,
                .per = per,
                .at_most = 0.2,
                .draw = Draw::sectors,
                .advice = "Give each block a larger tile, and load its slices along their rows."});
  require_mark(
      cost,
      {.what = "floats from shared memory per multiply-add",
       .count = [](const Counters& c) { return c.shared_loads.bytes / 4.0; },
       .per = per,
       .at_most = 0.55,
       .advice =
           "Let each thread keep a square of sums, and use each float for a whole side of it."});
  require_few_bank_conflicts(cost, 4, "Pad the rows of a slice, or store it transposed.");
  require_not_in_sass(cost, {"LDL", "STL"}, "Index the sums only in loops that can be unrolled.");
}

const Checks checks({.parameters = {"m", "n", "k"},
                     .pose = pose,
                     .cases = {{2, 3, 4},
                               {1, 1, 1},
                               {1, 130, 7},
                               {129, 1, 16},
                               {64, 64, 32},
                               {3, 5, 4095},
                               {33, 65, 17},
                               {131, 134, 35}},
                     .largest = {{50'000, 50'000, 16}},
                     .fast = "tiles in shared memory, and sums in registers",
                     .measured = {{128, 128, 64}},
                     .targets = targets});

}  // namespace
