// Drill embedding: look up embeddings.
#include "course/cuda_check.hpp"

void embed(const int* ids, const float* table, float* out, int tokens, int dim) {
  // TODO
}
