#include "grading/drill/drill.hpp"

void add_dots(const unsigned char* activations, const signed char* weights, int* sums, int n);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index n = p["n"];
  const auto activations = p.input<unsigned char>("activations", 4 * n, whole_numbers(0, 255));
  const auto weights = p.input<signed char>("weights", 4 * n, whole_numbers(-128, 127));
  const auto sums = p.updated<int>("sums", n, whole_numbers(-1e9, 1e9));
  sums.expect([=](Index i) {
    double sum = sums[i];
    for (Index byte = 4 * i; byte < 4 * i + 4; ++byte) sum += activations[byte] * weights[byte];
    return sum;
  });
  p.solve = [=] { add_dots(activations.data(), weights.data(), sums.data(), n); };
}

void targets(const Cost& cost, const Problem& p) {
  require_in_sass(cost, "IDP.4A.U8.S8", "Write dp4a with one unsigned type and one signed.");
  require_mark(cost, {.what = "load requests per 1024 groups",
                      .count = load_requests,
                      .per = p["n"] / 1024.0,
                      .at_most = 100,
                      .advice = "Load the four bytes of a group as one word."});
  require_traffic(cost, p, 1.2, "Let neighbouring threads take neighbouring groups.");
}

const Checks checks({.parameters = {"n"},
                     .pose = pose,
                     .cases = awkward_lengths(),
                     .largest = large_lengths(),
                     .fast = "one IDP.4A does a group",
                     .measured = {{65'536}},
                     .targets = targets});

}  // namespace
