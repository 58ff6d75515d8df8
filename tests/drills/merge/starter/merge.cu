// Drill merge: merge two sorted arrays.
#include "course/cuda_check.hpp"

void merge(const int* a, int a_size, const int* b, int b_size, int* out) {
  // TODO
}
