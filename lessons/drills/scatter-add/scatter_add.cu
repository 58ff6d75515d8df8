// Drill scatter-add: add values where their indices say.
#include "course/cuda_check.hpp"

void scatter_add(const float* values, const int* indices, int n, float* sums) {
  // TODO
}
