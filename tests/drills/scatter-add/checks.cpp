#include "grading/drill/drill.hpp"

void scatter_add(const float* values, const int* indices, int n, float* sums);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index n = p["n"], places = p["size of sums"], run = p["mean run"];
  // Each stretch of `run` elements has one border between runs, at a random place.
  const auto index = [=, place = whole_numbers(0, places - 1), shift = whole_numbers(0, run - 1)](
                         Index i) { return place((i + static_cast<Index>(shift(i / run))) / run); };
  const auto values = p.input<float>("values", n, uniform());
  const auto indices = p.input<int>("indices", n, index);
  const auto sums = p.updated<float>("sums", places, uniform(), {.in_part = true});
  sums.expect([=] {
    std::vector<Sum> totals(places);
    for (Index place = 0; place < places; ++place) totals[place] += sums[place];
    for (Index i = 0; i < n; ++i) totals[indices[i]] += values[i];
    return std::vector<Expected>(totals.begin(), totals.end());
  });
  p.solve = [=] { scatter_add(values.data(), indices.data(), n, sums.data()); };
}

void targets(const Cost& cost, const Problem& p) {
  require_mark(cost,
               {.what = "global atomics for each value",
                .count = global_atomics,
                .per = 1.0 * p["n"],
                .at_most = 0.3,
                .advice = "Add up a run of equal indices first, and spend one atomic on it."});
  require_mark(cost, {.what = "bytes loaded for each value",
                      .count = bytes_loaded,
                      .per = 1.0 * p["n"],
                      .at_most = 24,
                      .draw = Draw::sectors,
                      .advice = "Let neighbouring threads load neighbouring values."});
}

const Checks checks({.parameters = {"n", "size of sums", "mean run"},
                     .pose = pose,
                     .cases = {{8, 3, 2},
                               {0, 2, 1},
                               {1, 1, 1},
                               {31, 1, 1},
                               {33, 2, 1},
                               {256, 3, 3},
                               {257, 1, 1},
                               {1023, 50, 20},
                               {4101, 70'000, 1},
                               {4096, 40, 300},
                               {300'001, 5000, 40},
                               {20'003, 1000, 7}},
                     .largest = {{1'000'000'000, 100'000'000, 50}, {(1 << 25) + 1, 1000, 1}},
                     .fast = "a run of equal indices takes few atomics",
                     .measured = {{65'536, 50'000, 50}},
                     .targets = targets});

}  // namespace
