/// @file
/// The benchmark of a matrix product that is built in steps, from float or half inputs.
#pragma once

#include <type_traits>

#include "bench/bench.hpp"
#ifdef COURSE_BENCH_CUBLAS
#include "bench/cublas.hpp"
#endif

namespace course::bench {

template <typename T>
struct ProductStep {
  std::string title;
  void (*multiply)(const T* a, const T* b, float* c, int m, int n, int k);
};

/// Whether 32 elements of c, spread over its rows and columns, are those of a * b.
template <typename T>
bool is_product(const Array<T>& a, const Array<T>& b, const Array<float>& c, int side) {
  std::vector<T> row(side);
  std::vector<T> column(side);
  for (std::size_t i = 0; i < 32; ++i) {
    const std::size_t y = (side - 1) * i / 31;
    const std::size_t x = (side - 1) * (i * 11 % 32) / 31;
    const std::size_t row_bytes = side * sizeof(T);
    float actual = 0;
    if (cudaMemcpy(row.data(), a.get() + y * side, row_bytes, cudaMemcpyDeviceToHost) ||
        cudaMemcpy2D(column.data(), sizeof(T), b.get() + x, row_bytes, sizeof(T), side,
                     cudaMemcpyDeviceToHost) ||
        cudaMemcpy(&actual, c.get() + y * side + x, sizeof actual, cudaMemcpyDeviceToHost)) {
      return false;
    }
    double expected = 0;
    for (int j = 0; j < side; ++j) expected += double{float(row[j])} * float(column[j]);
    if (!(std::abs(actual - expected) < 1e-6 * side)) return false;
  }
  return true;
}

/// Times each step on square matrices. The goal is for the last one. The library does the same
/// job as the steps: it sums in float and writes floats.
template <typename T>
void measure_products(const std::string& library_name, double goal,
                      const std::vector<ProductStep<T>>& steps, int side = on_gpu ? 4096 : 128) {
  const Array<T> a(side * side, std::uniform_real_distribution<float>(-1, 1), 1);
  const Array<T> b(side * side, std::uniform_real_distribution<float>(-1, 1), 2);
  for (const ProductStep<T>& step : steps) {
    const Array<float> c(side * side);
    Case workload{
        .title = step.title + ": m = n = k = " + std::to_string(side),
        .flops = 2.0 * side * side * side,
        .answer = [&] { step.multiply(a.get(), b.get(), c.get(), side, side, side); },
        .library_name = library_name,
        .goal = &step == &steps.back() ? goal : 0,
        .agrees = [&] { return is_product(a, b, c, side); },
    };
#ifdef COURSE_BENCH_CUBLAS
    const Array<float> theirs(side * side);
    workload.library = [&] {
      // cuBLAS is column-major, so b * a there is a * b here.
      const float one = 1;
      const float zero = 0;
      if constexpr (std::is_same_v<T, float>) {
        check(cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b.get(), side,
                          a.get(), side, &zero, theirs.get(), side));
      } else {
        check(cublasGemmEx(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b.get(),
                           CUDA_R_16F, side, a.get(), CUDA_R_16F, side, &zero, theirs.get(),
                           CUDA_R_32F, side, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
      }
    };
#endif
    measure(workload);
  }
}

}  // namespace course::bench
