// Drill reverse: reverse an array in place.
#include "course/cuda_check.hpp"

void reverse(int* data, int n) {
  // TODO
}
