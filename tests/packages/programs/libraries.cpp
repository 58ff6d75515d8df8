// Makes one call of each library that needs a flag for the linker, and prints their statuses.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>

int main() {
  int major = 0;
  int minor = 0;
  cublasHandle_t blas = nullptr;
  cublasLtHandle_t light = nullptr;
  std::printf("%d %d %d %d\n", cuInit(0), nvrtcVersion(&major, &minor), cublasCreate(&blas),
              cublasLtCreate(&light));
  cublasDestroy(blas);
  cublasLtDestroy(light);
}
