// The angles between pairs of vectors in a plane, in degrees. Wrong on purpose.
#include <cstdio>

#include "course/cuda_check.hpp"

__global__ void angles(const float2* a, const float2* b, float* out) {
  const int i = threadIdx.x;
  const float dot = a[i].x * b[i].x + a[i].y * b[i].y;
  const float cosine = dot / (hypotf(a[i].x, a[i].y) * hypotf(b[i].x, b[i].y));
  const float radians = acosf(cosine);
  out[i] = radians * 57.29578f;
}

int main() {
  constexpr int n = 3;
  const float2 host[2 * n] = {{1, 0}, {1, 0}, {1, 1}, /**/ {0, 1}, {1, 1}, {1, 1}};
  float result[n];
  float2* vectors = nullptr;
  float* out = nullptr;
  CUDA_CHECK(cudaMalloc(&vectors, sizeof(host)));
  CUDA_CHECK(cudaMalloc(&out, sizeof(result)));
  CUDA_CHECK(cudaMemcpy(vectors, host, sizeof(host), cudaMemcpyHostToDevice));
  angles<<<1, n>>>(vectors, vectors + n, out);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(result, out, sizeof(result), cudaMemcpyDeviceToHost));
  std::printf("got %.3g %.3g %.3g, expected 90 45 0\n", result[0], result[1], result[2]);
  CUDA_CHECK(cudaFree(vectors));
  CUDA_CHECK(cudaFree(out));
}
