// Drill sort-rows: sort each row.
#include "course/cuda_check.hpp"

void sort_rows(const int* in, int* out, int rows, int columns) {
  // TODO
}
