// Drill rewrite-reduction: a dot product, from nothing.
#include "course/cuda_check.hpp"

void dot(const float* a, const float* b, int n, float* total) {
  // TODO
}
