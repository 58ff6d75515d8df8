#include "grading/drill/drill.hpp"

void merge(const int* a, int a_size, const int* b, int b_size, int* out);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

// It rises unevenly from `low` to `high`, and starts and ends with them.
Values rising(Index size, double low, double high) {
  return [=, jitter = uniform(0, 1)](Index i) {
    if (i == 0) return low;
    if (i == size - 1) return high;
    return std::floor(low + (high - low) * (i + jitter(i)) / size);
  };
}

// A sample starts from zeros and fills in only what was read, which would leave any other numbers
// unsorted. So the largest cases hold only zeros.
void pose(Problem& p) {
  const Index a_size = p["a_size"], b_size = p["b_size"];
  const auto a = p.input<int>("a", a_size, rising(a_size, p["a from"], p["a to"]));
  const auto b = p.input<int>("b", b_size, rising(b_size, p["b from"], p["b to"]));
  const auto out = p.output<int>("out", a_size + b_size);
  out.expect([=] {
    std::vector<Expected> merged;
    for (Index i = 0, j = 0; i + j < out.size();) {
      const bool takes_a = j == b_size || (i < a_size && a[i] <= b[j]);
      merged.emplace_back(takes_a ? a[i++] : b[j++]);
    }
    return merged;
  });
  p.solve = [=] { merge(a.data(), a_size, b.data(), b_size, out.data()); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 2.5,
                  "Search global memory only for the ends of a block's tile. Merge the tile in "
                  "shared memory, and store it in whole sectors.");
}

constexpr int lowest = INT32_MIN, highest = INT32_MAX;

const Checks checks({.parameters = {"a_size", "b_size", "a from", "a to", "b from", "b to"},
                     .pose = pose,
                     .cases = {{5, 3, 0, 20, 2, 15},
                               {0, 0, 0, 0, 0, 0},
                               {0, 33, 0, 0, -50, 50},
                               {33, 0, -50, 50, 0, 0},
                               {1, 1, 7, 7, 3, 3},
                               {300, 257, lowest, highest, lowest, highest},
                               {3000, 2500, -2, 2, -2, 2},
                               {2048, 2048, 1, 9000, 9001, 20'000},
                               {2500, 1597, 9001, 20'000, 1, 9000},
                               {3, 5000, -100, 100, -9000, 9000},
                               {1'050'001, 40, -9'000'000, 9'000'000, -8'000'000, 8'000'000},
                               {12'001, 9002, -9000, 9000, -5000, 12'000}},
                     .largest = {{500'000'000, 100, 0, 0, 0, 0},
                                 {500'000'000, 500'000'000, 0, 0, 0, 0}},
                     .fast = "global memory is searched only for the ends of a tile",
                     .measured = {{32'768, 32'768, 0, 1'000'000, 0, 1'000'000}},
                     .targets = targets});

}  // namespace
