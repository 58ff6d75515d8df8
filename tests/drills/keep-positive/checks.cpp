#include "grading/drill/drill.hpp"

void keep_positive(const int* in, int n, int* out, int* count);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"], percent = p["percent kept"];
  const auto in = p.input<int>("in", n, whole_numbers(percent - 99, percent));
  const auto out = p.output<int>("out", n, {.in_part = true});
  const auto count = p.output<int>("count", 1);
  const auto kept = [=] {
    std::vector<Expected> numbers;
    for (Index i = 0; i < n; ++i) {
      if (in[i] > 0) numbers.emplace_back(in[i]);
    }
    return numbers;
  };
  out.expect([=] {
    std::vector<Expected> numbers = kept();
    numbers.resize(n, untouched);
    return numbers;
  });
  count.expect([=] { return std::vector<Expected>{static_cast<double>(kept().size())}; });
  p.solve = [=] { keep_positive(in.data(), n, out.data(), count.data()); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.75, "Keep flags and places out of global memory.");
}

const Checks checks({.parameters = {"n", "percent kept"},
                     .pose = pose,
                     .cases = joined({{8, 50}, {5000, 0}, {1'050'001, 3}},
                                     with(awkward_lengths(), {100, 50, 90})),
                     .largest = {{1'000'000'000, 50}, {(1 << 25) + 1, 50}},
                     .fast = "the input is read twice at most",
                     .measured = {{131'072, 50}},
                     .targets = targets});

}  // namespace
