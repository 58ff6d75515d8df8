// Drill graph-frontier: one step of a breadth-first search.
#include "course/cuda_check.hpp"

void next_frontier(const int* edge_starts, const int* targets, int* distances, const int* frontier,
                   int size, int step, int* next, int* next_size) {
  // TODO
}
