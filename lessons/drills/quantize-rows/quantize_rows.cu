// Drill quantize-rows: quantize each row to 8 bits.
#include "course/cuda_check.hpp"

void quantize_rows(const float* in, signed char* out, float* scales, int rows, int columns) {
  // TODO
}
