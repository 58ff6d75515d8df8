// Step 3: one function that works on every GPU from sm_80 on, and uses wgmma where it can.
#include <cuda_runtime.h>

#include "course/cuda_check.hpp"
#include "matmul.hpp"

void matmul(const half* a, const half* b, float* c, int m, int n, int k) {
  int device = 0;
  int major = 0;
  int minor = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  CUDA_CHECK(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  // Exactly 9.0: a later GPU has no wgmma.
  if (major == 9 && minor == 0) {
    matmul_pipeline(a, b, c, m, n, k);
  } else {
    matmul_fallback(a, b, c, m, n, k);
  }
}
