#include "grading/drill/drill.hpp"

void top_k(const float* scores, int* best, int rows, int columns, int k);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"], k = p["k"];
  // Of every five rows, one has many ties, and one lies far below zero, down to the lowest float.
  // In one the winners lie 32 apart, so that one lane meets them all.
  const auto score = [=, value = uniform()](Index i) -> double {
    const Index kind = i / columns % 5;
    if (kind == 1) return std::round(3 * value(i));
    if (kind == 2) return -0x1.fffffep127 * std::min(1.0, 1 + value(i) / 2);
    if (kind == 3 && i % 32 == 0) return value(i) + 2;
    return value(i);
  };
  const auto scores = p.input<float>("scores", rows * columns, score);
  const auto best = p.output<int>("best", rows * k, {.columns = k});
  best.expect(by_rows(k, [=](Index row) {
    std::vector<std::pair<double, Index>> order;
    for (Index c = 0; c < columns; ++c) order.emplace_back(-scores[row * columns + c], c);
    std::partial_sort(order.begin(), order.begin() + k, order.end());
    std::vector<Expected> winners;
    for (Index place = 0; place < k; ++place) winners.emplace_back(order[place].second);
    return winners;
  }));
  p.solve = [=] { top_k(scores.data(), best.data(), rows, columns, k); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.5, "Let a warp load its row once, and keep it for all k rounds.");
}

const Checks checks({.parameters = {"rows", "columns", "k"},
                     .pose = pose,
                     .cases = {{4, 8, 3},
                               {1, 1, 1},
                               {67, 1, 1},
                               {10, 5, 5},
                               {5, 32, 32},
                               {33, 33, 2},
                               {6, 1024, 32},
                               {5, 1023, 9},
                               {301, 6, 1},
                               {101, 200, 4}},
                     .largest = {{3'000'000, 1024, 3}},
                     .fast = "a row is loaded once",
                     .measured = {{64, 1024, 8}},
                     .targets = targets});

}  // namespace
