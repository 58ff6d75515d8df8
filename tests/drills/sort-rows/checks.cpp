#include "grading/drill/drill.hpp"

void sort_rows(const int* in, int* out, int rows, int columns);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"];
  // Of every four rows, one has many ties, one is in falling order, and one has the extremes.
  const auto number = [=, any = whole_numbers(INT32_MIN, INT32_MAX),
                       few = whole_numbers(-2, 2)](Index i) -> double {
    const Index kind = i / columns % 4;
    if (kind == 1) return few(i);
    if (kind == 2) return few(i) - 5 * (i % columns);
    if (kind == 3) return few(i) < 0 ? INT32_MIN : few(i) > 0 ? INT32_MAX : any(i);
    return any(i);
  };
  const auto in = p.input<int>("in", rows * columns, number);
  const auto out = p.output<int>("out", in.size(), {.columns = columns});
  out.expect(by_rows(columns, [=](Index row) {
    std::vector<double> sorted(columns);
    for (Index c = 0; c < columns; ++c) sorted[c] = in[row * columns + c];
    std::ranges::sort(sorted);
    return std::vector<Expected>(sorted.begin(), sorted.end());
  }));
  p.solve = [=] { sort_rows(in.data(), out.data(), rows, columns); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.5, "Load a row once, and sort it in shared memory.");
  require_mark(cost, {.what = "instructions for each element",
                      .count = instructions,
                      .per = 1.0 * p["rows"] * p["columns"],
                      .at_most = 64,
                      .advice = "A bitonic network sorts 1,024 elements in 55 steps."});
}

const Checks checks({.parameters = {"rows", "columns"},
                     .pose = pose,
                     .cases = {{4, 8},
                               {1, 1},
                               {67, 1},
                               {5, 2},
                               {7, 3},
                               {8, 32},
                               {9, 33},
                               {4, 257},
                               {4, 1023},
                               {2, 1024},
                               {301, 6},
                               {101, 70}},
                     .largest = {{3'000'000, 1024}},
                     .fast = "a row is loaded once, and sorted in few steps",
                     .measured = {{8, 1024}},
                     .targets = targets});

}  // namespace
