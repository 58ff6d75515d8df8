// Drill rope: rotary position embedding.
#include "course/cuda_check.hpp"

void rope(float* x, const int* positions, const float* cosines, const float* sines, int tokens,
          int heads, int dim) {
  // TODO
}
