// Drill channels-last: put the channels last.
#include "course/cuda_check.hpp"

void channels_last(const float* in, float* out, int images, int channels, int height, int width) {
  // TODO
}
