// Drill dot-product: an exact dot product.
#include "course/cuda_check.hpp"

void dot_product(const short* a, const short* b, int n, long long* total) {
  // TODO
}
