#include "grading/drill/drill.hpp"

void look_up(const float* table, int entries, const int* keys, float* out, int n);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const int n = p["n"], entries = p["entries"];
  const auto table = p.input<float>("table", entries, uniform());
  const auto keys = p.input<int>("keys", n, whole_numbers(0, entries - 1));
  const auto out = p.output<float>("out", n);
  out.expect([=](Index i) { return table[static_cast<Index>(keys[i])]; });
  p.solve = [=] { look_up(table.data(), entries, keys.data(), out.data(), n); };
}

void targets(const Cost& cost, const Problem& p) {
  require_coalesced(cost, 1.5,
                    "This table fits in the shared memory of this GPU. Look the keys up there.");
  require_mark(cost, {.what = "bytes loaded for each key",
                      .count = bytes_loaded,
                      .per = 1.0 * p["n"],
                      .at_most = 32,
                      .advice = "Each block loads the whole table. Launch fewer blocks."});
}

// 25,344 floats are just what a block of the RTX 3090 can hold. The last case is too much for a T4.
const Checks checks({.parameters = {"n", "entries"},
                     .pose = pose,
                     .cases = {{8, 3},
                               {0, 5},
                               {0, 50'000},
                               {1, 1},
                               {9000, 25'344},
                               {1025, 25'345},
                               {3000, 50'000},
                               {20'001, 20'000}},
                     .largest = {{1'000'000'000, 1000}, {1'000'000'000, 50'000}},
                     .fast = "a table that fits is used from shared memory",
                     .measured = {{131'072, 20'000}},
                     .targets = targets});

}  // namespace
