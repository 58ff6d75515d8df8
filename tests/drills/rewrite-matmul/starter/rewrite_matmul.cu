// Drill rewrite-matmul: a linear layer, from nothing.
#include "course/cuda_check.hpp"

void linear(const float* x, const float* w, float* y, int m, int n, int k) {
  // TODO
}
