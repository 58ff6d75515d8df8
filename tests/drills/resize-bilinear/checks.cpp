#include "grading/drill/drill.hpp"

void resize(const float* in, int in_height, int in_width, float* out, int out_height,
            int out_width);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

double place_of(Index index, Index in_size, Index out_size) {
  return std::clamp((index + 0.5) * in_size / out_size - 0.5, 0.0, in_size - 1.0);
}

void pose(Problem& p) {
  const Index in_height = p["in_height"], in_width = p["in_width"];
  const Index out_height = p["out_height"], out_width = p["out_width"];
  const auto in = p.input<float>("in", in_height * in_width, uniform(0, 1), {.in_part = true});
  const auto out = p.output<float>("out", out_height * out_width, {.columns = out_width});
  out.expect([=](Index i) {
    const double y = place_of(i / out_width, in_height, out_height);
    const double x = place_of(i % out_width, in_width, out_width);
    double blend = 0;
    for (Index row = std::floor(y); row < y + 1; ++row) {
      for (Index column = std::floor(x); column < x + 1; ++column) {
        blend += (1 - std::abs(y - row)) * (1 - std::abs(x - column)) * in[row * in_width + column];
      }
    }
    // A place may be off by eight roundings, and a result moves no further than its place does.
    return Expected(blend, (in_height + in_width + 16) * 0x1p-21);
  });
  p.solve = [=] { resize(in.data(), in_height, in_width, out.data(), out_height, out_width); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 9, "Let neighbouring threads take neighbouring pixels of a row.");
}

const Checks checks({.parameters = {"in_height", "in_width", "out_height", "out_width"},
                     .pose = pose,
                     .cases = {{2, 2, 4, 4},
                               {1, 1, 1, 1},
                               {1, 1, 9, 33},
                               {6, 7, 1, 1},
                               {32, 64, 32, 64},
                               {64, 64, 16, 32},
                               {3, 1030, 70, 5},
                               {67, 1, 2, 257},
                               {2, 3, 1100, 6},
                               {150, 97, 131, 203}},
                     .largest = {{30'000, 20'000, 50'000, 50'000},
                                 {50'000, 50'000, 301, 203},
                                 {3, 50'000, 50'000, 3},
                                 {50'000, 50'000, 50'000, 50'000}},
                     .fast = "a warp works along a row",
                     .measured = {{128, 128, 256, 256}},
                     .targets = targets});

}  // namespace
