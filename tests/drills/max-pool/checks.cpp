#include "grading/drill/drill.hpp"

void max_pool(const float* in, float* out, int planes, int height, int width);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index planes = p["planes"], height = p["height"], width = p["width"];
  const Index out_height = (height + 1) / 2, out_width = (width + 1) / 2;
  // The second plane of every three is below any number that a maximum might wrongly start from.
  const auto pixel = [=, mixed = uniform(), low = uniform(-3.4e38, -3e38)](Index i) {
    return i / (height * width) % 3 == 1 ? low(i) : mixed(i);
  };
  const auto in = p.input<float>("in", planes * height * width, pixel);
  const auto out = p.output<float>("out", planes * out_height * out_width, {.columns = out_width});
  out.expect([=](Index i) {
    const Index plane = i / out_width / out_height;
    const Index row = 2 * (i / out_width % out_height), column = 2 * (i % out_width);
    double largest = -HUGE_VAL;
    for (Index y = std::max<Index>(row - 1, 0); y <= row + 1 && y < height; ++y) {
      for (Index x = std::max<Index>(column - 1, 0); x <= column + 1 && x < width; ++x) {
        largest = std::max(largest, in[(plane * height + y) * width + x]);
      }
    }
    return largest;
  });
  p.solve = [=] { max_pool(in.data(), out.data(), planes, height, width); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 3, "Neighbours need the same sectors. Load them once for a block.");
}

const Checks checks({.parameters = {"planes", "height", "width"},
                     .pose = pose,
                     .cases = {{1, 4, 8},
                               {1, 1, 1},
                               {2, 3, 5},
                               {2, 1, 70},
                               {3, 67, 1},
                               {70, 2, 2},
                               {2, 16, 64},
                               {2, 17, 65},
                               {1, 5, 2051},
                               {1, 1100, 6},
                               {3, 70, 133}},
                     .largest = {{16'384, 112, 112}, {100'000, 171, 173}, {178, 4096, 4096}},
                     .fast = "neighbours share what they load",
                     .measured = {{4, 128, 128}},
                     .targets = targets});

}  // namespace
