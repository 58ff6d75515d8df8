// Drill rewrite-tensor-cores: a linear layer on tensor cores, from nothing.
#include <cuda_fp16.h>
#include <mma.h>

#include "course/cuda_check.hpp"

void linear_half(const __half* x, const __half* w, float* y, int m, int n, int k) {
  // TODO
}
