#include "grading/drill/drill.hpp"

void channels_last(const float* in, float* out, int images, int channels, int height, int width);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index images = p["images"], channels = p["channels"];
  const Index height = p["height"], width = p["width"], pixels = height * width;
  const auto in = p.input<float>("in", images * channels * pixels, uniform());
  const auto out = p.output<float>("out", in.size(), {.columns = channels});
  out.expect([=](Index i) {
    const Index image = i / channels / pixels, pixel = i / channels % pixels;
    return in[(image * channels + i % channels) * pixels + pixel];
  });
  p.solve = [=] { channels_last(in.data(), out.data(), images, channels, height, width); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.6, "Turn a tile round in shared memory, as in a transpose.");
  require_few_bank_conflicts(cost, 4, "Pad each row of the tile by one float.");
}

const Checks checks({.parameters = {"images", "channels", "height", "width"},
                     .pose = pose,
                     .cases = {{1, 2, 2, 3},
                               {1, 1, 1, 1},
                               {2, 3, 5, 7},
                               {70, 1, 1, 3},
                               {3, 2048, 1, 1},
                               {2, 32, 4, 8},
                               {2, 33, 3, 11},
                               {1, 3, 67, 1},
                               {1, 4, 2, 1030},
                               {3, 70, 13, 17}},
                     .largest = {{256, 64, 112, 112},
                                 {100'000, 600, 7, 7},
                                 {1, 170, 4096, 4096},
                                 {1, 2048, 1200, 1200}},
                     .fast = "loads and stores are both coalesced",
                     .measured = {{2, 64, 16, 32}},
                     .targets = targets});

}  // namespace
