#include "grading/drill/drill.hpp"

void dot(const float* a, const float* b, int n, float* total);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"];
  // The bound on rounding would hide a lost element of a long array.
  const bool is_exact = n > 300;
  const auto a = p.input<float>("a", n, is_exact ? whole_numbers(1, 3) : uniform());
  const auto b = p.input<float>("b", n, is_exact ? whole_numbers(1, 4) : uniform());
  const auto total = p.output<float>("total", 1);
  total.expect([=] {
    Sum sum;
    for (Index i = 0; i < n; ++i) sum += a[i] * b[i];
    return std::vector{is_exact ? Expected(sum.value()) : Expected(sum.value(), sum.error())};
  });
  p.solve = [=] { dot(a.data(), b.data(), n, total.data()); };
}

void targets(const Cost& cost, const Problem& p) {
  const double per = p["n"] / 1024.0;
  require_mark(cost, {.what = "atomics per 1024 elements",
                      .count = all_atomics,
                      .per = per,
                      .at_most = 2,
                      .advice = "Let one atomic add the sum of a whole block."});
  require_mark(cost,
               {.what = "waits at a barrier per 1024 elements",
                .count = barriers,
                .per = per,
                .at_most = 16,
                .advice = "Add within a warp by shuffles, and give each thread many elements."});
  require_mark(cost, {.what = "load requests per 1024 elements",
                      .count = load_requests,
                      .per = per,
                      .at_most = 18,
                      .advice = "Load float4s."});
  require_traffic(cost, p, 1.25, "Let neighbouring threads load neighbouring vectors.");
}

const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = joined({{4}, {1'100'003}}, awkward_lengths()),
                     .largest = large_lengths(),
                     .fast = "wide loads, few barriers and few atomics",
                     .measured = {{262'144}},
                     .targets = targets});

}  // namespace
