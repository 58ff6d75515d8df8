// Drill max-pool: max pooling.
#include "course/cuda_check.hpp"

void max_pool(const float* in, float* out, int planes, int height, int width) {
  // TODO
}
