#include "grading/drill/drill.hpp"

void dot_product(const short* a, const short* b, int n, long long* total);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"];
  const auto a = p.input<short>("a", n, whole_numbers(-32'768, p["most in a"]));
  const auto b = p.input<short>("b", n, whole_numbers(p["least in b"], p["most in b"]));
  const auto total = p.output<long long>("total", 1);
  total.expect([=] {
    double sum = 0;  // It stays below 2^53, and so is exact.
    for (Index i = 0; i < n; ++i) sum += a[i] * b[i];
    return std::vector{Expected(sum)};
  });
  p.solve = [=] { dot_product(a.data(), b.data(), n, total.data()); };
}

Cases with_any_samples(const Cases& lengths) {
  return with(with(with(lengths, {32'767}), {-32'768}), {32'767});
}

void targets(const Cost& cost, const Problem& p) {
  require_mark(cost, {.what = "atomics per 1024 elements",
                      .count = all_atomics,
                      .per = p["n"] / 1024.0,
                      .at_most = 16,
                      .advice = "Add up many products in a thread, and then in its warp."});
  require_traffic(cost, p, 1.3, "Let neighbouring threads load neighbouring samples.");
}

// In the second case any two products overflow an int. In the third the total is far below zero.
const Checks checks({.parameters = {"n", "most in a", "least in b", "most in b"},
                     .pose = pose,
                     .cases = joined({{4, 32'767, -3, 3},
                                      {4100, -32'768, -32'768, -32'768},
                                      {1'100'003, -1, 1, 32'767}},
                                     with_any_samples(awkward_lengths())),
                     .largest = with_any_samples({{8'000'000}, {7'999'999}}),
                     .fast = "few atomics, and whole sectors",
                     .measured = with_any_samples({{131'072}}),
                     .targets = targets});

}  // namespace
