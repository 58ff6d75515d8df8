#include "grading/drill/drill.hpp"

void reverse(int* data, int n);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"];
  const auto data = p.updated<int>("data", n, whole_numbers(-1e9, 1e9));
  data.expect([=](Index i) { return data[n - 1 - i]; });
  p.solve = [=] { reverse(data.data(), n); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(
      cost, p, 1.3,
      "Move each element once, and let neighbouring threads take neighbouring elements.");
}

const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = awkward_lengths(),
                     .largest = large_lengths(),
                     .fast = "each element moves once",
                     .measured = {{65'536}},
                     .targets = targets});

}  // namespace
