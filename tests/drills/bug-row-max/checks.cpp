#include "grading/drill/drill.hpp"

void row_max(const float* in, float* out, int rows, int columns);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"];
  // Of every four rows, one has only negative numbers, and one only minus infinity.
  const auto number = [=, value = uniform(-5, 5)](Index i) {
    const Index kind = i / columns % 4;
    return kind == 3 ? -HUGE_VAL : kind == 1 ? value(i) - 1e6 : value(i);
  };
  const auto in = p.input<float>("in", rows * columns, number);
  const auto out = p.output<float>("out", rows);
  out.expect([=](Index row) {
    double largest = -HUGE_VAL;
    for (Index c = 0; c < columns; ++c) largest = std::max(largest, in[row * columns + c]);
    return largest;
  });
  p.solve = [=] { row_max(in.data(), out.data(), rows, columns); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.3, "Let the lanes of a warp go along one row together.");
}

const Checks checks({.parameters = {"rows", "columns"},
                     .pose = pose,
                     .cases = awkward_shapes(),
                     .largest = {{1'000'000, 256}, {1'000'000, 4096}},
                     .fast = "a warp shares each row",
                     .measured = {{128, 1024}},
                     .targets = targets});

}  // namespace
