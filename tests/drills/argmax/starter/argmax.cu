// Drill argmax: where the largest is.
#include "course/cuda_check.hpp"

void argmax(const float* in, int n, int* index) {
  // TODO
}
