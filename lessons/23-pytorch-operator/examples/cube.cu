// A kernel with a C interface, for cube.py.
#include <cstdint>

__global__ void cube_kernel(const float* in, float* out, int64_t n) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * in[i] * in[i];
}

extern "C" cudaError_t cube(const float* in, float* out, int64_t n, cudaStream_t stream) {
  if (n == 0) return cudaSuccess;
  cube_kernel<<<(n + 255) / 256, 256, 0, stream>>>(in, out, n);
  return cudaGetLastError();
}
