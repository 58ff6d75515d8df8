#include "grading/drill/drill.hpp"

void cross_entropy(const float* logits, const int* labels, float* losses, int rows, int classes);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], classes = p["classes"];
  const Values label = whole_numbers(0, classes - 1);
  // Of every six rows, one lies far above zero, one far below, and one all over the range. In one
  // most classes are ruled out, with the rest near -1,000 every other time. In one the last class
  // outweighs the rest.
  const auto logit = [=, value = uniform(-4, 4)](Index i) -> double {
    const Index row = i / classes, c = i % classes;
    const double x = value(i);
    switch (row % 6) {
      case 1:
        return x + 996;
      case 2:
        return x - 996;
      case 3:
        return x * 250;
      case 4:
        return x < 3 && c != label(row) ? -HUGE_VAL : (row % 12 == 4 ? x / 4 - 999 : x);
      case 5:
        return x;
      default:
        return c == classes - 1 ? x + 12 : x;
    }
  };
  const auto logits = p.input<float>("logits", rows * classes, logit);
  const auto labels = p.input<int>("labels", rows, label);
  const auto losses = p.output<float>("losses", rows);
  losses.expect([=](Index row) {
    std::vector<double> x(classes);
    for (Index c = 0; c < classes; ++c) x[c] = logits[row * classes + c];
    const double largest = std::ranges::max(x);
    double sum = 0;
    for (const double each : x) sum += std::exp(each - largest);
    return Expected(std::log(sum) + largest - x[labels[row]], 0.001 + classes * 0x1p-23);
  });
  p.solve = [=] { cross_entropy(logits.data(), labels.data(), losses.data(), rows, classes); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.3, "Find the maximum and the sum in one pass, in whole sectors.");
}

const Checks checks({.parameters = {"rows", "classes"},
                     .pose = pose,
                     .cases = {{6, 3},
                               {1, 1},
                               {67, 1},
                               {32, 32},
                               {33, 33},
                               {12, 128},
                               {7, 1030},
                               {1, 200'000},
                               {1100, 6},
                               {101, 301}},
                     .largest = {{1'000'000, 5000}},
                     .fast = "a row is read once",
                     .measured = {{4, 32'000}},
                     .targets = targets});

}  // namespace
