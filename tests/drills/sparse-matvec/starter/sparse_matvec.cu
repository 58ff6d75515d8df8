// Drill sparse-matvec: a sparse matrix times a vector.
#include "course/cuda_check.hpp"

void sparse_matvec(const int* row_starts, const int* columns, const float* values, int rows,
                   int entries, const float* x, float* y) {
  // TODO
}
