#include "grading/drill/drill.hpp"

void int4_matvec(const unsigned char* packed, const float* scales, const float* x, float* y,
                 int rows, int columns);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"];
  const auto packed = p.input<unsigned char>("packed", rows * columns / 2, whole_numbers(0, 255));
  const auto scales = p.input<float>("scales", rows * columns / 32, uniform(0.01, 1));
  const auto x = p.input<float>("x", columns, uniform());
  const auto y = p.output<float>("y", rows);
  y.expect([=](Index row) {
    Sum sum;
    for (Index c = 0; c < columns; c += 2) {
      const Index i = row * columns + c;
      const int byte = packed[i / 2];
      const double scale = scales[i / 32];
      sum += (byte % 16 - 8) * scale * x[c];
      sum += ((byte >> 4) - 8) * scale * x[c + 1];
    }
    return sum;
  });
  p.solve = [=] { int4_matvec(packed.data(), scales.data(), x.data(), y.data(), rows, columns); };
}

void targets(const Cost& cost, const Problem& p) {
  const double weights = 1.0 * p["rows"] * p["columns"];
  require_mark(cost,
               {.what = "bytes loaded for each weight",
                .count = bytes_loaded,
                .per = weights,
                .at_most = 2,
                .draw = Draw::sectors,
                .advice = "Let a warp go along a row, and let several rows share each load of x."});
  require_mark(cost, {.what = "load requests per 1024 weights",
                      .count = load_requests,
                      .per = weights / 1024,
                      .at_most = 20,
                      .advice = "Load eight weights or more at once, as one word."});
}

const Checks checks({.parameters = {"rows", "columns"},
                     .pose = pose,
                     .cases = {{4, 64},
                               {1, 32},
                               {33, 96},
                               {64, 256},
                               {7, 288},
                               {9, 1056},
                               {3, 4128},
                               {9, 16'384},
                               {1100, 32},
                               {203, 544}},
                     .largest = {{1'000'000, 4992}},
                     .fast = "weights are loaded by the word, and rows share x",
                     .measured = {{256, 1024}},
                     .targets = targets});

}  // namespace
