#include "grading/drill/drill.hpp"

void add_row(float* matrix, const float* bias, int rows, int columns);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"];
  const auto matrix = p.updated<float>("matrix", rows * columns, uniform(), {.columns = columns});
  const auto bias = p.input<float>("bias", columns, uniform());
  matrix.expect([=](Index i) { return matrix[i] + bias[i % columns]; });
  p.solve = [=] { add_row(matrix.data(), bias.data(), rows, columns); };
}

void targets(const Cost& cost, const Problem& p) {
  require_not_in_sass(cost, {"MUFU.RCP", "I2F"},
                      "Let the launch give each thread its row and its column.");
  require_traffic(cost, p, 1.6, "Let neighbouring threads take neighbouring columns.");
}

const Checks checks({.parameters = {"rows", "columns"},
                     .pose = pose,
                     .cases = awkward_shapes(),
                     .largest = {{1'000'000, 4000}, {40'000, 100'000}},
                     .fast = "the SASS has no division",
                     .measured = {{128, 512}},
                     .targets = targets});

}  // namespace
