// Step 3: one function that works on every GPU from sm_80 on, and uses wgmma where it can.
#include <cuda_runtime.h>

#include "course/cuda_check.hpp"
#include "matmul.hpp"

void matmul(const half* a, const half* b, float* c, int m, int n, int k) {
  // TODO: Ask which GPU this is, and call matmul_fallback on those that have no wgmma.
  matmul_pipeline(a, b, c, m, n, k);
}
