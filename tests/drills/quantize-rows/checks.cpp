#include "grading/drill/drill.hpp"

void quantize_rows(const float* in, signed char* out, float* scales, int rows, int columns);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"];
  // Rows differ in size, and one in eight is all zeros.
  const auto weight = [=, value = uniform()](Index i) {
    const Index row = i / columns;
    return row % 8 == 2 ? 0 : std::ldexp(value(i), 4 - 3 * (row % 8));
  };
  const auto in = p.input<float>("in", rows * columns, weight);
  const auto out = p.output<signed char>("out", in.size(), {.columns = columns});
  const auto scales = p.output<float>("scales", rows);
  const auto scale_of = [=](Index row) {
    double largest = 0;
    for (Index c = 0; c < columns; ++c)
      largest = std::max(largest, std::abs(in[row * columns + c]));
    return largest / 127;
  };
  scales.expect([=](Index row) { return roughly(scale_of(row), 1e-6); });
  out.expect(by_rows(columns, [=](Index row) {
    const double scale = scale_of(row);
    std::vector<Expected> bytes(columns);
    for (Index c = 0; c < columns && scale > 0; ++c)
      bytes[c] = {in[row * columns + c] / scale, 0.501};
    return bytes;
  }));
  p.solve = [=] { quantize_rows(in.data(), out.data(), scales.data(), rows, columns); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 2, "Let the lanes of a warp go along one row together.");
}

const Checks checks({.parameters = {"rows", "columns"},
                     .pose = pose,
                     .cases = joined({{2, 3}, {2, 16'384}}, awkward_shapes()),
                     .largest = {{250'000, 1024}, {250'000, 16'384}},
                     .fast = "a row is read twice at most, in whole sectors",
                     .measured = {{128, 1024}},
                     .targets = targets});

}  // namespace
