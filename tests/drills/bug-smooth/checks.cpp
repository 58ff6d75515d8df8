#include "grading/drill/drill.hpp"

void smooth(const int* in, int* out, int rows, int columns, int rounds);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index rows = p["rows"], columns = p["columns"], rounds = p["rounds"];
  const auto in = p.input<int>("in", rows * columns, whole_numbers(0, 1'000'000));
  const auto out = p.output<int>("out", in.size(), {.columns = columns});
  out.expect(by_rows(columns, [=](Index row) {
    std::vector<int> now(columns);
    for (Index c = 0; c < columns; ++c) now[c] = in[row * columns + c];
    for (Index round = 0; round < rounds; ++round) {
      const std::vector<int> old = now;
      for (Index c = 0; c < columns; ++c) {
        now[c] = (old[c > 0 ? c - 1 : c] + 2 * old[c] + old[c + 1 < columns ? c + 1 : c]) / 4;
      }
    }
    return std::vector<Expected>(now.begin(), now.end());
  }));
  p.solve = [=] { smooth(in.data(), out.data(), rows, columns, rounds); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 1.3, "Keep a row in shared memory through all of its rounds.");
}

const Checks checks(
    {.parameters = {"rows", "columns", "rounds"},
     .pose = pose,
     .cases =
         {{1, 256, 1}, {2, 5, 1}, {2, 256, 2}, {1, 1, 3}, {3, 33, 0}, {5, 255, 20}, {101, 200, 3}},
     .largest = {{10'000'000, 256, 2}},
     .fast = "a row is loaded once for all rounds",
     .measured = {{128, 256, 8}},
     .targets = targets});

}  // namespace
