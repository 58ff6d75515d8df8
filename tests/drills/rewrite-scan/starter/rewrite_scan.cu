// Drill rewrite-scan: an exclusive scan, from nothing.
#include "course/cuda_check.hpp"

void exclusive_scan(const unsigned* in, unsigned* out, int n, unsigned long long* scratch) {
  // TODO
}
