#include "grading/drill/drill.hpp"

void next_frontier(const int* edge_starts, const int* targets, int* distances, const int* frontier,
                   int size, int step, int* next, int* next_size);

using namespace course::grading;
using namespace course::grading::drill;

namespace {

void pose(Problem& p) {
  const Index vertices = p["vertices"], mean = p["mean edges"], size = p["size"];
  const Index edges = vertices * mean, percent = p["percent reached"];
  const int step = 1 + vertices % 7;
  const Layout in_part{.in_part = true};
  // Vertices differ in their number of edges, and one in eight has none.
  const auto start = [=, jitter = whole_numbers(0, mean)](Index v) -> double {
    if (v == 0 || v == vertices) return v * mean;
    if (v % 8 == 3) --v;
    return v * mean + jitter(v);
  };
  // The frontier is drawn from every third vertex, so all of those count as reached. Whether vertex
  // 0 is among them depends on the case.
  const Index first = size % 2 == 0 && vertices > 1 ? 1 : 0;
  const auto member = [=, order = permutation((vertices - first + 2) / 3)](Index i) {
    return first + 3 * order(i);
  };
  const auto distance = [=, chance = uniform(0, 100),
                         earlier = whole_numbers(0, step - 1)](Index v) {
    if (v % 3 == first) return step - 1.0;
    return chance(v) < 1.5 * (100 - percent) ? -1 : earlier(v);
  };
  const auto starts = p.input<int>("edge_starts", vertices + 1, start, in_part);
  const auto targets = p.input<int>("targets", edges, whole_numbers(0, vertices - 1), in_part);
  const auto frontier = p.input<int>("frontier", size, member);
  const auto distances = p.updated<int>("distances", vertices, distance, in_part);
  const auto next = p.output<int>("next", vertices, {.in_part = true, .any_order = true});
  const auto next_size = p.output<int>("next_size", 1);

  const auto distances_after = [=] {
    std::vector<Expected> after;
    for (Index v = 0; v < vertices; ++v) after.emplace_back(distances[v]);
    for (Index i = 0; i < size; ++i) {
      for (Index e = starts[frontier[i]]; e < starts[frontier[i] + 1]; ++e) {
        if (distances[targets[e]] == -1) after[targets[e]] = step;
      }
    }
    return after;
  };
  const auto found = [=] {
    const std::vector<Expected> after = distances_after();
    std::vector<Expected> list;
    for (Index v = 0; v < vertices; ++v) {
      if (after[v].value == step) list.emplace_back(v);
    }
    return list;
  };
  distances.expect(distances_after);
  next.expect([=] {
    std::vector<Expected> list = found();
    list.resize(vertices, untouched);
    return list;
  });
  next_size.expect([=] { return std::vector<Expected>{static_cast<double>(found().size())}; });
  p.solve = [=] {
    next_frontier(starts.data(), targets.data(), distances.data(), frontier.data(), size, step,
                  next.data(), next_size.data());
  };
}

double edges_of_frontier(const Problem& p) {
  const Array& starts = *std::ranges::find(p.arrays, "edge_starts", &Array::name);
  const Array& frontier = *std::ranges::find(p.arrays, "frontier", &Array::name);
  double edges = 0;
  for (Index i = 0; i < frontier.count; ++i) {
    edges += starts.at(frontier.at(i) + 1) - starts.at(frontier.at(i));
  }
  return edges;
}

void cost_targets(const Cost& cost, const Problem& p) {
  require_mark(cost, {.what = "global atomics for each edge",
                      .count = global_atomics,
                      .per = edges_of_frontier(p),
                      .at_most = 0.5,
                      .advice = "Read a distance first, and try the atomic only if it is -1."});
  require_mark(cost, {.what = "bytes loaded for each edge",
                      .count = bytes_loaded,
                      .per = edges_of_frontier(p),
                      .at_most = 54,
                      .draw = Draw::sectors,
                      .advice = "Let neighbouring lanes load neighbouring edges of one vertex."});
}

const Checks checks({.parameters = {"vertices", "mean edges", "size", "percent reached"},
                     .pose = pose,
                     .cases = {{12, 4, 3, 34},
                               {1, 2, 1, 100},
                               {9, 3, 0, 34},
                               {9, 0, 2, 34},
                               {6, 40, 2, 34},
                               {100, 5, 33, 100},
                               {5000, 40, 9, 34},
                               {60, 3000, 4, 50},
                               {9000, 1, 3000, 34},
                               {6001, 20, 1025, 60}},
                     .largest = {{90'000'000, 22, 30'000'000, 90}},
                     .fast = "edges are loaded in whole sectors, and few take an atomic",
                     .measured = {{4096, 48, 1024, 90}},
                     .targets = cost_targets});

}  // namespace
