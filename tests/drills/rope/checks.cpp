#include "grading/drill/drill.hpp"

void rope(float* x, const int* positions, const float* cosines, const float* sines, int tokens,
          int heads, int dim);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index tokens = p["tokens"], heads = p["heads"], dim = p["dim"], half = dim / 2;
  const Index table_rows = 2 * tokens;
  const auto angle = [=](Index i) {
    return std::floor(1.0 * i / half) * std::pow(1e4, -1.0 * (i % half) / half);
  };
  const auto x = p.updated<float>("x", tokens * heads * dim, uniform(), {.columns = dim});
  const auto positions = p.input<int>("positions", tokens, whole_numbers(0, table_rows - 1));
  const auto cosines = p.input<float>(
      "cosines", table_rows * half, [=](Index i) { return std::cos(angle(i)); }, {.in_part = true});
  const auto sines = p.input<float>("sines", table_rows * half,
                                    [=](Index i) { return std::sin(angle(i)); }, {.in_part = true});
  x.expect([=](Index i) {
    const Index entry = static_cast<Index>(positions[i / dim / heads]) * half + i % half;
    Sum turned;
    turned += x[i] * cosines[entry];
    turned += (i % dim < half ? -x[i + half] : x[i - half]) * sines[entry];
    return turned;
  });
  p.solve = [=] {
    rope(x.data(), positions.data(), cosines.data(), sines.data(), tokens, heads, dim);
  };
}

void targets(const Cost& cost, const Problem& p) {
  require_mark(
      cost,
      {.what = "bytes loaded for each float",
       .count = bytes_loaded,
       .per = 1.0 * p["tokens"] * p["heads"] * p["dim"],
       .at_most = 5.5,
       .draw = Draw::sectors,
       .advice = "Load each float of x once, and each entry of the tables once for all heads."});
}

const Checks checks({.parameters = {"tokens", "heads", "dim"},
                     .pose = pose,
                     .cases = {{2, 1, 4},
                               {1, 1, 2},
                               {257, 1, 2},
                               {3, 64, 6},
                               {5, 3, 256},
                               {16, 4, 64},
                               {33, 2, 66},
                               {101, 5, 80}},
                     .largest = {{500'000, 8, 64}, {500'000, 24, 256}},
                     .fast = "the heads of a token share their angles",
                     .measured = {{128, 8, 128}},
                     .targets = targets});

}  // namespace
