// A kernel fills an array, and cuBLAS then scales the second half of it.
#include <cublas_v2.h>

__global__ void fill(float* out) { out[threadIdx.x] = 7; }

int main() {
  float* out = nullptr;
  cudaMalloc(&out, 32 * sizeof(float));
  fill<<<1, 32>>>(out);
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  const float factor = 3;
  cublasSscal(handle, 16, &factor, out + 16, 1);
  cudaDeviceSynchronize();
  cublasDestroy(handle);
  cudaFree(out);
}
