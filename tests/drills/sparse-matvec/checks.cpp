#include "grading/drill/drill.hpp"

void sparse_matvec(const int* row_starts, const int* columns, const float* values, int rows,
                   int entries, const float* x, float* y);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], mean = p["mean row"], extra = p["extra in one row"];
  const Index width = p["size of x"], entries = rows * mean + extra;
  // Rows differ in length, and one in eight is empty.
  const auto start = [=, jitter = whole_numbers(0, mean)](Index row) -> double {
    if (row == 0) return 0;
    if (row == rows) return entries;
    if (row % 8 == 3) --row;
    return row * mean + jitter(row) + (row > rows / 2 ? extra : 0);
  };
  const auto starts = p.input<int>("row_starts", rows + 1, start);
  // Rows are uneven, so a sample cannot tell how many of the entries the grid reaches.
  const auto columns =
      p.input<int>("columns", entries, whole_numbers(0, width - 1), {.in_part = true});
  const auto values = p.input<float>("values", entries, uniform(), {.in_part = true});
  const auto x = p.input<float>("x", width, uniform(), {.in_part = true});
  const auto y = p.output<float>("y", rows);
  y.expect([=](Index row) {
    Sum sum;
    for (Index e = starts[row], end = starts[row + 1]; e < end; ++e)
      sum += values[e] * x[columns[e]];
    return sum;
  });
  p.solve = [=] {
    sparse_matvec(starts.data(), columns.data(), values.data(), rows, entries, x.data(), y.data());
  };
}

void targets(const Cost& cost, const Problem& p) {
  require_mark(cost, {.what = "bytes loaded for each entry",
                      .count = bytes_loaded,
                      .per = 1.0 * p["rows"] * p["mean row"],
                      .at_most = 60,
                      .draw = Draw::sectors,
                      .advice = "Let neighbouring lanes load neighbouring entries of one row."});
}

const Checks checks({.parameters = {"rows", "mean row", "extra in one row", "size of x"},
                     .pose = pose,
                     .cases = {{4, 3, 0, 5},
                               {1, 1, 0, 1},
                               {5, 0, 0, 3},
                               {1, 33, 0, 70},
                               {40, 0, 2, 9},
                               {32, 32, 0, 32},
                               {9, 4, 5000, 20'000},
                               {1025, 1, 0, 300},
                               {603, 40, 700, 3000}},
                     .largest = {{65'000, 128, 0, 50'000}, {10'000'000, 200, 0, 10'000'000}},
                     .fast = "the entries are loaded in whole sectors",
                     .measured = {{512, 100, 0, 50'000}},
                     .targets = targets});

}  // namespace
