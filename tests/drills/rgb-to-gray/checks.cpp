#include "grading/drill/drill.hpp"

void rgb_to_gray(const unsigned char* rgb, unsigned char* gray, int pixels);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index pixels = p["pixels"];
  const auto rgb = p.input<unsigned char>("rgb", 3 * pixels, whole_numbers(0, 255));
  const auto gray = p.output<unsigned char>("gray", pixels);
  gray.expect([=](Index i) {
    return std::floor((77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) / 256);
  });
  p.solve = [=] { rgb_to_gray(rgb.data(), gray.data(), pixels); };
}

void targets(const Cost& cost, const Problem& p) {
  require_mark(cost,
               {.what = "requests per 1024 pixels",
                .count = [](const Counters& c) { return load_requests(c) + store_requests(c); },
                .per = p["pixels"] / 1024.0,
                .at_most = 40,
                .advice = "Load and store whole words, which hold four bytes or more."});
  require_traffic(cost, p, 2.75, "Let neighbouring threads take neighbouring groups of pixels.");
}

// The last of the largest cases has a tail whose bytes an int cannot count.
const Checks checks({.parameters = {"pixels"},
                     .pose = pose,
                     .cases = awkward_lengths(),
                     .largest = joined(large_lengths(), {{999'999'999}}),
                     .fast = "bytes move a word at a time",
                     .measured = {{65'536}},
                     .targets = targets});

}  // namespace
