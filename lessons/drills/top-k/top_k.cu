// Drill top-k: the k largest of each row.
#include "course/cuda_check.hpp"

void top_k(const float* scores, int* best, int rows, int columns, int k) {
  // TODO
}
