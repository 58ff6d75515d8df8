#include "grading/drill/drill.hpp"

void row_scan(const int* in, int* out, int rows, int columns);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"];
  // The sums of the longest rows grow beyond what a float holds exactly.
  const Values values =
      columns < 10 ? whole_numbers(-9, 9) : whole_numbers(columns < 10'000 ? -100'000 : 0, 100'000);
  const auto in = p.input<int>("in", rows * columns, values);
  const auto out = p.output<int>("out", in.size(), {.columns = columns});
  out.expect(by_rows(columns, [=](Index row) {
    std::vector<Expected> sums(columns);
    double sum = 0;
    for (Index c = 0; c < columns; ++c) sums[c] = sum += in[row * columns + c];
    return sums;
  }));
  p.solve = [=] { row_scan(in.data(), out.data(), rows, columns); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.3, "Let the lanes of a warp go along one row together, once.");
}

const Checks checks({.parameters = {"rows", "columns"},
                     .pose = pose,
                     .cases = joined({{2, 3}, {2, 16'384}}, awkward_shapes()),
                     .largest = {{250'000, 1024}, {183'001, 16'384}},
                     .fast = "each element moves once, in whole sectors",
                     .measured = {{64, 1024}},
                     .targets = targets});

}  // namespace
