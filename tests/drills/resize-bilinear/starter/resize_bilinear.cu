// Drill resize-bilinear: resize an image.
#include "course/cuda_check.hpp"

void resize(const float* in, int in_height, int in_width, float* out, int out_height,
            int out_width) {
  // TODO
}
