#include "grading/drill/drill.hpp"

void gelu(const float* in, float* out, int n);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"];
  const auto in = p.input<float>("in", n, uniform(-6, 6));
  const auto out = p.output<float>("out", n);
  out.expect([=](Index i) {
    const double x = in[i];
    return Expected(0.5 * x * (1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x))),
                    std::abs(x) / 2000);
  });
  p.solve = [=] { gelu(in.data(), out.data(), n); };
}

void targets(const Cost& cost, const Problem& p) {
  require_in_sass(cost, "MUFU.TANH", "Write tanh.approx.f32 in an asm statement.");
  require_not_in_sass(cost, {"MUFU.EX2", "DMUL", "DFMA"},
                      "Use the rough tanh for every x, and constants that are floats.");
  require_traffic(cost, p, 1.2, "Let neighbouring threads take neighbouring elements.");
}

const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = awkward_lengths(),
                     .largest = large_lengths(),
                     .fast = "one MUFU.TANH does the tanh",
                     .measured = {{65'536}},
                     .targets = targets});

}  // namespace
