// Drill rgb-to-gray: from colour to gray.
#include "course/cuda_check.hpp"

void rgb_to_gray(const unsigned char* rgb, unsigned char* gray, int pixels) {
  // TODO
}
