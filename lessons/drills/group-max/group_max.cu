// Drill group-max: the largest float of each group.
#include "course/cuda_check.hpp"

void group_max(const float* values, const int* groups, int n, float* largest, int group_count) {
  // TODO
}
