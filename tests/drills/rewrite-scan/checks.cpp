#include "grading/drill/drill.hpp"

void exclusive_scan(const unsigned* in, unsigned* out, int n, unsigned long long* scratch);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"];
  const auto in = p.input<unsigned>("in", n, whole_numbers(0, n < 100 ? 9 : 0xffff'ffff));
  const auto out = p.output<unsigned>("out", n);
  const auto scratch = p.scratch<unsigned long long>("scratch", n / 1024 + 2);
  out.expect([=] {
    std::vector<Expected> sums(n);
    unsigned sum = 0;
    for (Index i = 0; i < n; ++i) {
      sums[i] = sum;
      sum += static_cast<unsigned>(in[i]);
    }
    return sums;
  });
  p.solve = [=] { exclusive_scan(in.data(), out.data(), n, scratch.data()); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.3,
                  "Keep a tile in registers while its block learns the sum of all earlier tiles.");
}

// In the last case a block that lags has more than 32 others behind it.
const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = joined(awkward_lengths(), {{1'050'001}, {160'001}}),
                     .largest = large_lengths(),
                     .fast = "one pass does it",
                     .measured = {{131'072}},
                     .targets = targets});

}  // namespace
