// Drill row-scan: running sums of each row.
#include "course/cuda_check.hpp"

void row_scan(const int* in, int* out, int rows, int columns) {
  // TODO
}
