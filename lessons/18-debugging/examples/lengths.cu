// The lengths of four vectors, each of which is three floats: x, y and z. Wrong on purpose.
#include <cstdio>

#include "course/cuda_check.hpp"

__global__ void lengths(const float* vectors, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const float part = vectors[i + axis];
#ifdef PRINT
    if (i == 1) printf("i = %d, axis = %d, part = %g\n", i, axis, part);
#endif
    sum += part * part;
  }
  out[i] = sqrtf(sum);
}

int main() {
  constexpr int n = 4;
  const float host[3 * n] = {1, 2, 2, /**/ 0, 3, 4, /**/ 2, 3, 6, /**/ 1, 4, 8};
  float result[n];
  float* vectors = nullptr;
  float* out = nullptr;
  CUDA_CHECK(cudaMalloc(&vectors, sizeof(host)));
  CUDA_CHECK(cudaMalloc(&out, sizeof(result)));
  CUDA_CHECK(cudaMemcpy(vectors, host, sizeof(host), cudaMemcpyHostToDevice));
  lengths<<<1, 32>>>(vectors, out, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(result, out, sizeof(result), cudaMemcpyDeviceToHost));
  std::printf("got %.3g %.3g %.3g %.3g, expected 3 5 7 9\n", result[0], result[1], result[2],
              result[3]);
  CUDA_CHECK(cudaFree(vectors));
  CUDA_CHECK(cudaFree(out));
}
