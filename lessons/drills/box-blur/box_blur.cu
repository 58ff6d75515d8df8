// Drill box-blur: blur an image.
#include "course/cuda_check.hpp"

void box_blur(const float* in, float* out, int height, int width) {
  // TODO
}
