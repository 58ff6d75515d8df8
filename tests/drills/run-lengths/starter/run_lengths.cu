// Drill run-lengths: run-length encoding.
#include "course/cuda_check.hpp"

void run_lengths(const int* in, int n, int* values, int* lengths, int* runs) {
  // TODO
}
