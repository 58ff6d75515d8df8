#include "grading/drill/drill.hpp"

void run_lengths(const int* in, int n, int* values, int* lengths, int* runs);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

// A new run starts somewhere in each stretch of the mean length. Runs take 0 or -1, and 1 or 2, in
// turn, so a value that stands in for the elements outside the array is likely to meet its like.
Values runs_of(Index mean_length) {
  return [=, cut = whole_numbers(0, mean_length - 1), bit = whole_numbers(0, 1)](Index i) {
    const Index stretch = i / mean_length;
    const Index run = stretch + (i % mean_length >= cut(stretch) ? 1 : 0);
    return run % 2 == 1 ? -bit(run) : 1 + bit(run);
  };
}

void pose(Problem& p) {
  const int n = p["n"];
  const auto in = p.input<int>("in", n, runs_of(p["mean length"]));
  const auto values = p.output<int>("values", n, {.in_part = true});
  const auto lengths = p.output<int>("lengths", n, {.in_part = true});
  const auto runs = p.output<int>("runs", 1);
  // Where each run starts, and then n.
  const auto edges = [=] {
    std::vector<Index> places;
    for (Index i = 0; i <= n; ++i) {
      if (i == 0 || i == n || in[i] != in[i - 1]) places.push_back(i);
    }
    return places;
  };
  const auto for_each_run = [=](auto of_run) {
    const std::vector<Index> places = edges();
    std::vector<Expected> all(n, untouched);
    for (std::size_t r = 0; r + 1 < places.size(); ++r) all[r] = of_run(places[r], places[r + 1]);
    return all;
  };
  values.expect([=] { return for_each_run([=](Index start, Index) { return in[start]; }); });
  lengths.expect([=] { return for_each_run([](Index start, Index end) { return end - start; }); });
  runs.expect([=] { return std::vector{Expected(edges().size() - 1.0)}; });
  p.solve = [=] { run_lengths(in.data(), n, values.data(), lengths.data(), runs.data()); };
}

void targets(const Cost& cost, const Problem& p) {
  require_traffic(cost, p, 2.4, "Keep flags and places out of global memory.");
}

const Checks checks(
    {.parameters = {"n", "mean length"},
     .pose = pose,
     .cases = joined({{8, 3}, {5000, 1'000'000'000}, {70'000, 20'000}, {1'050'001, 300}},
                     with(awkward_lengths(), {2, 5, 1})),
     .largest = {{1'000'000'000, 8}, {(1 << 25) + 1, 8}},
     .fast = "no array of flags or places",
     .measured = {{131'072, 8}},
     .targets = targets});

}  // namespace
