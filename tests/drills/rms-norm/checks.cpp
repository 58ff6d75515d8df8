#include "grading/drill/drill.hpp"

void rms_norm(const float* in, const float* weights, float* out, int rows, int columns,
              float epsilon);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"];
  const float epsilon = columns % 2 == 0 ? 1e-6F : 1e-3F;
  // Rows differ in size, down to where epsilon outweighs them. One in eight is all zeros.
  const auto element = [=, value = uniform(-1000, 1000)](Index i) {
    const Index kind = i / columns % 8;
    return kind == 2 ? 0 : std::ldexp(value(i), -4 * kind);
  };
  const auto in = p.input<float>("in", rows * columns, element);
  const auto weights = p.input<float>("weights", columns, uniform(-2, 2));
  const auto out = p.output<float>("out", in.size(), {.columns = columns});
  out.expect(by_rows(columns, [=](Index row) {
    double squares = 0;
    for (Index c = 0; c < columns; ++c) squares += std::pow(in[row * columns + c], 2);
    const double root = std::sqrt(squares / columns + epsilon);
    std::vector<Expected> results;
    for (Index c = 0; c < columns; ++c) {
      results.push_back(
          roughly(in[row * columns + c] * weights[c] / root, (columns + 32) * 0x1p-24));
    }
    return results;
  }));
  p.solve = [=] { rms_norm(in.data(), weights.data(), out.data(), rows, columns, epsilon); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.75, "Load a row once, and keep it in registers or shared memory.");
}

const Checks checks({.parameters = {"rows", "columns"},
                     .pose = pose,
                     .cases = {{8, 2},
                               {1, 1},
                               {67, 1},
                               {9, 32},
                               {33, 33},
                               {8, 256},
                               {7, 1030},
                               {2, 8192},
                               {2, 8191},
                               {300, 6},
                               {101, 301}},
                     .largest = {{500'000, 8192}},
                     .fast = "a row is loaded once",
                     .measured = {{16, 4096}},
                     .targets = targets});

}  // namespace
