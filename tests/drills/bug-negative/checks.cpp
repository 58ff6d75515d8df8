#include "grading/drill/drill.hpp"

void negative(const unsigned char* in, unsigned char* out, int height, int width, int pitch);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index height = p["height"], width = p["width"], pitch = width + p["bytes between rows"];
  const auto in = p.input<unsigned char>("in", height * pitch, whole_numbers(0, 255));
  const auto out = p.output<unsigned char>("out", in.size(), {.columns = pitch});
  out.expect([=](Index i) { return i % pitch < width ? Expected(255 - in[i]) : untouched; });
  p.solve = [=] { negative(in.data(), out.data(), height, width, pitch); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.3, "Let the 32 threads of a warp take 32 pixels of one row.");
}

const Checks checks({.parameters = {"height", "width", "bytes between rows"},
                     .pose = pose,
                     .cases = joined({{64, 64, 0}}, with(awkward_shapes(), {0, 3, 40})),
                     .largest = {{50'000, 50'000, 0}},
                     .fast = "a warp stays in one row",
                     .measured = {{256, 256, 0}},
                     .targets = targets});

}  // namespace
