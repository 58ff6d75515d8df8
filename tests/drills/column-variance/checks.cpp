#include "grading/drill/drill.hpp"

void column_variance(const float* in, float* variances, int rows, int columns);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

// Rows lie above and below a column's centre in turn, so its standard deviation is at least 0.94
// of its scale. One row of each column lies far out, so that the loss of that row shows.
Values columns_of(Index rows, Index columns) {
  const double furthest = rows <= 300 ? 900 : 1;
  return [=, centre = uniform(-furthest, furthest), distance = uniform(1, 2),
          any_row = whole_numbers(0, rows - 1)](Index i) {
    const Index row = i / columns, column = i % columns;
    const bool is_far = row == (column == 0 ? rows - 1 : any_row(column));
    const double away = distance(i) * (is_far ? std::sqrt(rows) : 1);
    return std::ldexp(centre(column) + (row % 2 == 0 ? away : -away), 3 * (column % 5) - 6);
  };
}

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"];
  const auto in = p.input<float>("in", rows * columns, columns_of(rows, columns));
  const auto variances = p.output<float>("variances", columns);
  variances.expect([=] {
    std::vector<Expected> all;
    for (Index column = 0; column < columns; ++column) {
      double sum = 0, squares = 0;
      for (Index i = column; i < in.size(); i += columns) sum += in[i];
      for (Index i = column; i < in.size(); i += columns) {
        const double distance = in[i] - sum / rows;
        squares += distance * distance;
      }
      all.push_back(roughly(squares / rows, 0.01));
    }
    return all;
  });
  p.solve = [=] { column_variance(in.data(), variances.data(), rows, columns); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.6,
                  "Read the matrix once, with neighbouring threads on neighbouring columns.");
}

const Checks checks({.parameters = {"rows", "columns"},
                     .pose = pose,
                     .cases = joined({{2, 3}, {33'001, 32}}, awkward_shapes()),
                     .largest = {{1'000'000, 256}, {1'000'000, 3000}, {30'000, 100'000}},
                     .fast = "one pass, in whole sectors",
                     .measured = {{512, 256}},
                     .targets = targets});

}  // namespace
