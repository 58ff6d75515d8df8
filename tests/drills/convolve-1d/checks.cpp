#include "grading/drill/drill.hpp"

void convolve(const float* in, const float* weights, float* out, int n, int radius);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index n = p["n"], radius = p["radius"];
  const auto in = p.input<float>("in", n, uniform());
  const auto weights = p.input<float>("weights", 2 * radius + 1, uniform());
  const auto out = p.output<float>("out", n);
  out.expect([=](Index i) {
    Sum sum;
    for (Index j = 0; j <= 2 * radius; ++j) {
      const Index from = i + j - radius;
      sum += from >= 0 && from < n ? weights[j] * in[from] : 0;
    }
    return sum;
  });
  p.solve = [=] { convolve(in.data(), weights.data(), out.data(), n, radius); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.8, "Load the weights, and a stretch of the signal, once for a block.");
}

const Checks checks({.parameters = {"n", "radius"},
                     .pose = pose,
                     .cases = {{8, 1},
                               {0, 2},
                               {1, 0},
                               {1, 3},
                               {3, 200},
                               {33, 16},
                               {256, 2},
                               {257, 33},
                               {1023, 0},
                               {1300, 200},
                               {4101, 7},
                               {50'003, 3}},
                     .largest = with(large_lengths(), {4, 1}),
                     .fast = "a block loads each element and each weight once",
                     .measured = {{32'768, 15}},
                     .targets = targets});

}  // namespace
