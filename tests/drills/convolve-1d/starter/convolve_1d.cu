// Drill convolve-1d: filter a signal.
#include "course/cuda_check.hpp"

void convolve(const float* in, const float* weights, float* out, int n, int radius) {
  // TODO
}
