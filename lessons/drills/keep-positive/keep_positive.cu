// Drill keep-positive: keep the positive numbers.
#include "course/cuda_check.hpp"

void keep_positive(const int* in, int n, int* out, int* count) {
  // TODO
}
