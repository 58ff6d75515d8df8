#include "grading/drill/drill.hpp"

void embed(const int* ids, const float* table, float* out, int tokens, int dim);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index tokens = p["tokens"], dim = p["dim"], vocabulary = p["rows of the table"];
  // One token in eight is padding, and the last is the last of the vocabulary.
  const auto id = [=, any = whole_numbers(0, vocabulary - 1)](Index t) -> double {
    return t % 8 == 2 ? -1 : t == tokens - 1 ? vocabulary - 1 : any(t);
  };
  const auto ids = p.input<int>("ids", tokens, id);
  const auto table = p.input<float>("table", vocabulary * dim, uniform(), {.in_part = true});
  const auto out = p.output<float>("out", tokens * dim, {.columns = dim});
  out.expect([=](Index i) {
    const Index row = ids[i / dim];
    return row < 0 ? 0 : table[row * dim + i % dim];
  });
  p.solve = [=] { embed(ids.data(), table.data(), out.data(), tokens, dim); };
}

double bytes_loaded_and_stored(const Counters& c) {
  return bytes_loaded(c) + 32.0 * c.global_stores.sectors;
}

void targets(const Cost& cost, const Problem& p) {
  require_mark(cost, {.what = "bytes loaded and stored for each float",
                      .count = bytes_loaded_and_stored,
                      .per = 1.0 * p["tokens"] * p["dim"],
                      .at_most = 11,
                      .draw = Draw::sectors,
                      .advice = "Let neighbouring threads copy neighbouring floats of one row."});
}

const Checks checks({.parameters = {"tokens", "dim", "rows of the table"},
                     .pose = pose,
                     .cases = joined({{4, 2, 3}, {3, 5000, 4}},
                                     with(awkward_shapes(), {5, 1, 100})),
                     .largest = {{1'000'000, 5000, 1'000'000}},
                     .fast = "rows are copied in whole sectors",
                     .measured = {{128, 512, 200}},
                     .targets = targets});

}  // namespace
