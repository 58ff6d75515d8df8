// Drill sass-half2: make HFMA2 and LDG.E.128 appear.
#include <cuda_fp16.h>

#include "course/cuda_check.hpp"

void add_squares(const __half* x, __half* y, int n) {
  // TODO
}
