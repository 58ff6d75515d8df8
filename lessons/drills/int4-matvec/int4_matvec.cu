// Drill int4-matvec: a matrix of 4-bit weights times a vector.
#include "course/cuda_check.hpp"

void int4_matvec(const unsigned char* packed, const float* scales, const float* x, float* y,
                 int rows, int columns) {
  // TODO
}
