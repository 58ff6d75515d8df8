#include "grading/drill/drill.hpp"

void heat_step(const float* in, float* out, int depth, int height, int width, float rate);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index depth = p["depth"], height = p["height"], width = p["width"];
  const Index plane = height * width;
  const float rate = depth == 2 ? 0 : uniform(0.05, 1.0 / 6)(0);  // 0 still copies the box.
  const auto in = p.input<float>("in", depth * plane, uniform(-50, 100));
  const auto out = p.output<float>("out", in.size(), {.columns = width});
  out.expect([=](Index i) -> Expected {
    const auto is_end = [](Index place, Index size) { return place == 0 || place == size - 1; };
    if (is_end(i / plane, depth) || is_end(i / width % height, height) ||
        is_end(i % width, width)) {
      return in[i];
    }
    Sum sum;
    sum += in[i];
    sum += -6 * in[i] * rate;
    for (const Index step : {Index{1}, width, plane}) {
      sum += rate * in[i - step];
      sum += rate * in[i + step];
    }
    return sum;
  });
  p.solve = [=] { heat_step(in.data(), out.data(), depth, height, width, rate); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 3.4, "Use a cell that has been loaded for more than one result.");
}

const Checks checks({.parameters = {"depth", "height", "width"},
                     .pose = pose,
                     .cases = {{3, 4, 5},
                               {1, 1, 1},
                               {2, 2, 2},
                               {1, 9, 33},
                               {17, 1, 4},
                               {4, 9, 1},
                               {3, 3, 3},
                               {16, 8, 32},
                               {130, 3, 4},
                               {3, 130, 5},
                               {4, 3, 1030},
                               {35, 19, 67}},
                     .largest = {{1400, 1400, 1400}, {1399, 1301, 1203}},
                     .fast = "loaded cells are used again",
                     .measured = {{48, 48, 64}},
                     .targets = targets});

}  // namespace
