// Drill ptx-tanh: GELU with the hardware tanh.
#include "course/cuda_check.hpp"

void gelu(const float* in, float* out, int n) {
  // TODO
}
