#include "grading/drill/drill.hpp"

void add_squares(const __half* x, __half* y, int n);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"];
  const auto x = p.input<__half>("x", n, uniform(-4, 4));
  const auto y = p.updated<__half>("y", n, uniform(-4, 4));
  y.expect(
      [=](Index i) { return Expected(x[i] * x[i] + y[i], (x[i] * x[i] + std::abs(y[i])) / 1024); });
  p.solve = [=] { add_squares(x.data(), y.data(), n); };
}

void targets(const Cost& cost, const Problem& p) {
  require_not_in_sass(cost, {"FFMA"}, "Stay in 16 bits, and convert nothing to float.");
  require_in_sass(cost, "HFMA2", "Use __hfma2.");
  const std::string advice = "Let each thread load eight halves at once, as one float4.";
  require_in_sass(cost, "LDG.E.128", advice);
  require_mark(cost, {.what = "load requests per 1024 elements",
                      .count = load_requests,
                      .per = p["n"] / 1024.0,
                      .at_most = 9,
                      .advice = advice});
  require_traffic(cost, p, 1.2,
                  "Let neighbouring threads take neighbouring vectors, and store them whole.");
}

const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = awkward_lengths(),
                     .largest = large_lengths(),
                     .fast = "eight halves are loaded at once, and two added at once",
                     .measured = {{65'536}},
                     .targets = targets});

}  // namespace
