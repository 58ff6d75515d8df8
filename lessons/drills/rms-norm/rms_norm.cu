// Drill rms-norm: RMS norm.
#include "course/cuda_check.hpp"

void rms_norm(const float* in, const float* weights, float* out, int rows, int columns,
              float epsilon) {
  // TODO
}
