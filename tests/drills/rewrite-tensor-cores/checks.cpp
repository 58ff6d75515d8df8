#include "grading/drill/drill.hpp"

void linear_half(const __half* x, const __half* w, float* y, int m, int n, int k);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index m = p["m"], n = p["n"], k = p["k"];
  const auto x = p.input<__half>("x", m * k, uniform());
  const auto w = p.input<__half>("w", n * k, uniform());
  const auto y = p.output<float>("y", m * n, {.columns = n});
  y.expect([=](Index i) {
    Sum sum;
    for (Index j = 0; j < k; ++j) sum += x[i / n * k + j] * w[i % n * k + j];
    return Expected(sum.value(), 2 * sum.error());
  });
  p.solve = [=] { linear_half(x.data(), w.data(), y.data(), m, n, k); };
}

void targets(const Cost& cost, const Problem& p) {
  require_in_sass(cost, "HMMA", "Multiply with wmma::mma_sync.");
  require_not_in_sass(cost, {"FFMA"}, "Leave all of the multiplying to the tensor cores.");
  const double per = 1.0 * p["m"] * p["n"] * p["k"];
  require_mark(cost, {.what = "bytes from global memory per multiply-add",
                      .count = bytes_loaded,
                      .per = per,
                      .at_most = 0.07,
                      .draw = Draw::sectors,
                      .advice = "Let a block share slices of 64 rows or more."});
  require_mark(cost, {.what = "bytes from shared memory per multiply-add",
                      .count = [](const Counters& c) { return c.shared_loads.bytes; },
                      .per = per,
                      .at_most = 0.13,
                      .advice = "Let each warp use every fragment that it loads at least twice."});
}

const Checks checks(
    {.parameters = {"m", "n", "k"},
     .pose = pose,
     .cases =
         {{16, 16, 16}, {16, 144, 32}, {144, 16, 48}, {64, 64, 64}, {32, 16, 4096}, {144, 176, 48}},
     .largest = {{50'000, 50'000, 16}},
     .fast = "tensor cores multiply, and fragments are used twice",
     .measured = {{128, 128, 64}},
     .targets = targets});

}  // namespace
