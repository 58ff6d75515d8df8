// Drill column-variance: the variance of each column.
#include "course/cuda_check.hpp"

void column_variance(const float* in, float* variances, int rows, int columns) {
  // TODO
}
