// Drill cross-entropy: cross-entropy loss.
#include "course/cuda_check.hpp"

void cross_entropy(const float* logits, const int* labels, float* losses, int rows, int classes) {
  // TODO
}
