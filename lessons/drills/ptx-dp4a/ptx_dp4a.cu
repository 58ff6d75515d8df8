// Drill ptx-dp4a: four products in one instruction.
#include "course/cuda_check.hpp"

void add_dots(const unsigned char* activations, const signed char* weights, int* sums, int n) {
  // TODO
}
