#include "grading/drill/drill.hpp"

void checksum(const unsigned* in, int n, unsigned* total);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"];
  const auto in = p.input<unsigned>("in", n, whole_numbers(0, 0xffff'ffff));
  const auto total = p.output<unsigned>("total", 1);
  total.expect([=] {
    unsigned sum = 0;
    for (Index i = 0; i < n; ++i) sum += static_cast<unsigned>(in[i]);
    return std::vector<Expected>{static_cast<double>(sum)};
  });
  p.solve = [=] { checksum(in.data(), n, total.data()); };
}

void targets(const Cost& cost, const Problem& p) {
  require_one_operation(cost, "Let the last block finish the sum, and clear up for the next call.");
  require_mark(cost, {.what = "global atomics per 1024 elements",
                      .count = global_atomics,
                      .per = p["n"] / 1024.0,
                      .at_most = 2,
                      .advice = "One atomic for each block is enough."});
}

const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = joined({{100}, {5000}, {1'100'003}}, awkward_lengths()),
                     .largest = {{1'000'000'000}},
                     .fast = "one launch does it all",
                     .measured = {{131'072}},
                     .targets = targets});

}  // namespace
