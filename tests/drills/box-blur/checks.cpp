#include "grading/drill/drill.hpp"

void box_blur(const float* in, float* out, int height, int width);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index height = p["height"], width = p["width"];
  const auto in = p.input<float>("in", height * width, uniform());
  const auto out = p.output<float>("out", in.size(), {.columns = width});
  out.expect([=](Index i) {
    Sum mean;
    for (Index y = i / width - 2; y <= i / width + 2; ++y) {
      const Index row = std::clamp<Index>(y, 0, height - 1);
      for (Index x = i % width - 2; x <= i % width + 2; ++x) {
        mean += in[row * width + std::clamp<Index>(x, 0, width - 1)] / 25;
      }
    }
    return mean;
  });
  p.solve = [=] { box_blur(in.data(), out.data(), height, width); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 2.2, "Neighbours need the same pixels. Load them once for a block.");
}

const Checks checks({.parameters = {"height", "width"},
                     .pose = pose,
                     .cases = awkward_shapes(),
                     .largest = {{50'000, 50'000}, {50'000, 3}, {3, 50'000}},
                     .fast = "a block loads each pixel once",
                     .measured = {{256, 256}},
                     .targets = targets});

}  // namespace
