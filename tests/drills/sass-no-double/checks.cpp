#include "grading/drill/drill.hpp"

void bell_curve(const float* in, float* out, int n);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"];
  const auto in = p.input<float>("in", n, uniform(-4, 4));
  const auto out = p.output<float>("out", n);
  out.expect(
      [=](Index i) { return roughly(std::exp(-in[i] * in[i] / 2) / std::sqrt(2 * M_PI), 1e-5); });
  p.solve = [=] { bell_curve(in.data(), out.data(), n); };
}

void targets(const Cost& cost, const Problem& /*problem*/) {
  require_not_in_sass(cost, {"DADD", "DMUL", "DFMA", "F2F.F64"},
                      "One double in an expression makes doubles of the floats that it meets.");
  require_not_in_sass(cost, {"MUFU.RCP"}, "Multiply by the inverse of the constant.");
  require_in_sass(cost, "MUFU.EX2", "expf compiles to it.");
}

const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = awkward_lengths(),
                     .largest = large_lengths(),
                     .fast = "the SASS has no doubles and no division",
                     .measured = {{1024}},
                     .targets = targets});

}  // namespace
