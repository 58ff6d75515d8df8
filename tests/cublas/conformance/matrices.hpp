// gemv, ger, geam and the GEMM family.
#pragma once

#include "show.hpp"

inline void level2_in(cudaDataType type, auto* gemv, auto* ger, auto* geam) {
  const Scalar alpha(type, 2, -1), beta(type, -1, 3);
  const Array a(type, 20, 1), b(type, 20, 2), x(type, 8, 3);
  for (const cublasOperation_t op : {N, T, H}) {
    heading(name_of(type) + ", operation " + std::to_string(op));
    const Array y(type, 8, 4), c(type, 16, 5);
    SHOW(gemv(handle, op, 3, 4, alpha, a, 5, x, 1, beta, y, 1), y);
    SHOW(gemv(handle, op, 3, 4, alpha, a, 3, x, -2, beta, y, 2), y);
    SHOW(gemv(handle, op, 3, 4, alpha, a, 3, x, 2, beta, y, -1), y);
    SHOW(geam(handle, op, N, 3, 4, alpha, a, 5, beta, b, 3, c, 4), c);
    SHOW(geam(handle, N, op, 3, 4, alpha, c, 4, beta, b, 4, c, 4), c);
  }
  SHOW(ger(handle, 3, 4, alpha, x, -2, b, 3, a, 5), a);
}

GROUP(level2) {
  level2_in(f32, cublasSgemv_v2, cublasSger_v2, cublasSgeam);
  level2_in(f64, cublasDgemv_v2, cublasDger_v2, cublasDgeam);
  level2_in(c32, cublasCgemv_v2, cublasCgeru_v2, cublasCgeam);
  level2_in(c64, cublasZgemv_v2, cublasZgerc_v2, cublasZgeam);

  heading("edges");
  const Array a(f32, 16, 1), x(f32, 4, 2), y(f32, 4, 3), c(f32, 16, 4), nans(f32, 16, 0);
  nans.assign({NAN});
  SHOW(cublasSgemv_v2(handle, cublasOperation_t(3), 3, 4, &one, a, 3, x, 1, &one, y, 1));
  SHOW(cublasSgemv_v2(handle, N, -1, 4, &one, a, 3, x, 1, &one, y, 1));
  SHOW(cublasSgemv_v2(handle, T, 4, 3, &one, a, 3, x, 1, &one, y, 1));
  SHOW(cublasSgemv_v2(handle, N, 3, 4, &one, a, 3, x, 0, &one, y, 1));
  SHOW(cublasSgemv_v2(handle, N, 3, 4, &one, a, 3, x, 1, &one, y, 0));
  SHOW(cublasSgemv_v2(handle, N, 3, 4, &one, nullptr, 3, x, 1, &one, y, 1));
  y.assign({1, 2, 3});
  SHOW(cublasSgemv_v2(handle, N, 3, 0, &one, a, 3, x, 1, &two, y, 1), y);
  SHOW(cublasSgemv_v2(handle, N, 0, 3, &one, a, 0, x, 1, &two, y, 1), y);
  SHOW(cublasSgemv_v2(handle, N, 3, 4, &zero, nans, 3, x, 1, &two, y, 1), y);
  SHOW(cublasSger_v2(handle, 3, 4, &one, x, 0, y, 1, a, 3));
  SHOW(cublasSger_v2(handle, 3, 4, &one, x, 1, y, 1, a, 2));
  a.assign({3, -1, 2, 0, 1});
  SHOW(cublasSger_v2(handle, 3, 4, &zero, nans, 1, y, 1, a, 3), a);
  SHOW(cublasSgeam(handle, T, N, 3, 4, &one, a, 4, &zero, nullptr, 3, c, 3), c);
  SHOW(cublasSgeam(handle, N, N, 3, 4, &zero, nans, 3, &two, a, 3, c, 3), c);
  SHOW(cublasSgeam(handle, N, N, 3, 4, &zero, nullptr, 3, &zero, nullptr, 3, c, 3), c);
  SHOW(cublasSgeam(handle, T, N, 3, 4, &one, a, 4, &zero, nullptr, 1, c, 3));
  SHOW(cublasSgeam(handle, T, N, 3, 4, &one, a, 3, &one, a, 3, c, 3));
  SHOW(cublasSgeam(handle, N, N, 3, 4, &one, a, 3, &one, a, 3, c, 2));
  SHOW(cublasSgeam(handle, T, N, 4, 4, &one, c, 4, &one, a, 4, c, 4));
  SHOW(cublasSgeam(handle, T, T, 4, 4, &one, a, 4, &zero, c, 4, c, 4));
  SHOW(cublasSgeam(handle, N, N, 3, 4, &one, a, 3, &one, c, 4, c, 3));
  SHOW(cublasSgeam(handle, N, N, 3, 4, &one, a, 3, &zero, c, 4, c, 3));
  SHOW(cublasSgeam(handle, N, N, -3, 4, &one, a, 3, &one, a, 3, c, 3));
}

inline void gemm_in(cudaDataType type, auto* gemm, auto* strided, auto* batched) {
  const Scalar alpha(type, 2, -1), beta(type, -1, 3);
  const Array a(type, 2400, 1), b(type, 2400, 2);
  for (const cublasOperation_t opa : {N, T, H}) {
    for (const cublasOperation_t opb : {N, T, H}) {
      const Array c(type, 1000, 3);
      const auto status = gemm(handle, opa, opb, 35, 19, 27, alpha, a, 37, b, 29, beta, c, 36);
      show(name_of(type) + " gemm " + std::to_string(opa) + std::to_string(opb), status, c);
    }
  }
  const Array c(type, 300, 4);
  SHOW(strided(handle, T, N, 5, 6, 7, alpha, a, 8, 50, b, 7, 0, beta, c, 6, 40, 3), c);
  SHOW(strided(handle, N, T, 5, 6, 7, alpha, a, 15, 5, b, 6, 1, beta, c, 15, 5, 3), c);
  const Pointers as({a.at(64), a.at(0)}), bs({b.at(8), b.at(8)}), cs({c.at(128), c.at(0)});
  SHOW(batched(handle, N, T, 5, 6, 7, alpha, as, 8, bs, 8, beta, cs, 8, 2), c);
}

GROUP(gemm) {
  gemm_in(f16, cublasHgemm, cublasHgemmStridedBatched, cublasHgemmBatched);
  gemm_in(f32, cublasSgemm_v2, cublasSgemmStridedBatched, cublasSgemmBatched);
  gemm_in(f64, cublasDgemm_v2, cublasDgemmStridedBatched, cublasDgemmBatched);
  gemm_in(c32, cublasCgemm_v2, cublasCgemmStridedBatched, cublasCgemmBatched);
  gemm_in(c64, cublasZgemm_v2, cublasZgemmStridedBatched, cublasZgemmBatched);

  heading("more than one block each way, and the same product again with other numbers");
  const Array a(f32, 301 * 531, 1), b(f32, 531 * 277, 2), c(f32, 301 * 277, 3);
  SHOW(cublasSgemm_v2(handle, N, N, 301, 277, 531, &two, a, 301, b, 531, &one, c, 301), c);
  SHOW(cublasSgemm_v2(handle, N, N, 301, 277, 531, &one, a, 301, b, 531, &two, c, 301), c);
  cublasSscal_v2(handle, 1, &two, b.at(531 * 277 - 2), 1);
  SHOW(cublasSgemm_v2(handle, N, N, 301, 277, 531, &one, a, 301, b, 531, &zero, c, 301), c);
  SHOW(cublasSgemm_v2_64(handle, T, T, 301, 277, 531, &one, a, 531, b, 277, &zero, c, 301), c);
  SHOW(cublasSgemmStridedBatched(handle, N, N, 32, 32, 64, &one, a, 32, 2048, b, 64, 2048, &zero, c,
                                 32, 1024, 70),
       c);
}

GROUP(gemm_edges) {
  const Array a(f32, 32, 1), b(f32, 32, 2), c(f32, 12, 3), nans(f32, 32, 0);
  nans.assign({NAN});
  SHOW(cublasSgemm_v2(nullptr, N, N, 2, 3, 4, &one, a, 2, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, cublasOperation_t(3), N, 2, 3, 4, &one, a, 4, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, cublasOperation_t('N'), 2, 3, 4, &one, a, 2, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, -1, 3, 4, &one, a, 2, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, -1, &one, a, 2, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &one, a, 1, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, T, N, 2, 3, 4, &one, a, 2, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &one, a, 2, b, 3, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &one, a, 2, b, 4, &one, c, 1));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 1, 4, &one, a, 2, b, 1, &one, c, 1));
  SHOW(cublasSgemm_v2(handle, N, N, 0, 3, 4, &one, a, 0, b, 4, &one, c, 0));
  SHOW(cublasSgemm_v2(handle, N, N, 0, 3, 4, &one, a, 1, b, 1, &one, c, 1));
  SHOW(cublasSgemm_v2(handle, N, N, 0, 3, 4, nullptr, nullptr, 1, nullptr, 4, nullptr, nullptr, 1));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, nullptr, a, 2, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &one, a, 2, b, 4, nullptr, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &one, nullptr, 2, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &one, a, 2, b, 4, &zero, nullptr, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &zero, nullptr, 2, nullptr, 4, &one, c, 2));
  auto* const misaligned = reinterpret_cast<float*>(a.at<char>(0) + 2);
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &one, misaligned, 2, b, 4, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 0, &one, nullptr, 2, nullptr, 1, &two, c, 2), c);
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 0, &one, a, 2, b, 0, &one, c, 2));
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &zero, nans, 2, b, 4, &two, c, 2), c);
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, &one, a, 2, b, 4, &zero, nans, 2), nans);
  SHOW(cublasSgemmStridedBatched(handle, N, N, 2, 3, 4, &one, a, 2, 8, b, 4, 12, &one, c, 2, 6, 0));
  SHOW(
      cublasSgemmStridedBatched(handle, N, N, 2, 3, 4, &one, a, 2, 8, b, 4, 12, &one, c, 2, 6, -1));
  SHOW(cublasSgemmStridedBatched(handle, N, N, 2, 3, 4, &one, a.at(8), 2, -8, b, 4, 12, &one, c, 2,
                                 6, 2),
       c);
  SHOW(cublasSgemmBatched(handle, N, N, 2, 3, 4, &one, nullptr, 2, nullptr, 4, &one, nullptr, 2,
                          -1));

  const Array scalars(f32, 3, 0);
  scalars.assign({2, -1, 0});
  nans.assign({NAN});
  cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE);
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, scalars, a, 2, b, 4, scalars.at(1), c, 2), c);
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, scalars.at(2), nans, 2, b, 4, scalars, c, 2), c);
  SHOW(cublasSgemm_v2(handle, N, N, 2, 3, 4, scalars, a, 2, b, 4, scalars.at(2), nans, 2), nans);
}

inline constexpr cudaDataType all_types[] = {f16, bf16, f32, f64, c32, c64, i8, i32};
inline constexpr int compute_types[] = {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77};

inline cudaDataType scale_type_for(int compute, cudaDataType output) {
  if (compute == 64 || compute == 65) return f16;
  if (compute == 72 || compute == 73) return i32;
  if (compute == 70 || compute == 71) return parts_of(output) == 2 ? c64 : f64;
  return parts_of(output) == 2 ? c32 : f32;
}

/// Prints a line for each pair of types that `multiply` accepts, and counts its refusals.
inline void try_all_types(const std::string& title, const auto& multiply) {
  std::map<cublasStatus_t, int> refusals;
  for (const cudaDataType in : all_types) {
    for (const cudaDataType out : all_types) {
      const Array a(in, 256, 1), b(in, 256, 2), c(out, 256, 3);
      const cublasStatus_t status = multiply(in, out, a, b, c);
      if (status != CUBLAS_STATUS_SUCCESS) {
        ++refusals[status];
      } else {
        show(title + ", " + name_of(in) + " to " + name_of(out), c);
      }
    }
  }
  for (const auto& [status, count] : refusals) show(title + ", the others", status, count);
}

GROUP(gemm_types) {
  constexpr cublasGemmAlgo_t any = CUBLAS_GEMM_DEFAULT;
  for (const int number : compute_types) {
    const auto compute = cublasComputeType_t(number);
    const std::string suffix = " in " + std::to_string(number);
    try_all_types("GemmEx" + suffix, [&](auto in, auto out, auto& a, auto& b, auto& c) {
      const Scalar alpha(scale_type_for(number, out), 2, 1), beta(scale_type_for(number, out), -1);
      return cublasGemmEx(handle, T, N, 8, 12, 16, alpha, a, in, 16, b, in, 16, beta, c, out, 8,
                          compute, any);
    });
  }
  try_all_types("SgemmEx", [&](auto in, auto out, auto& a, auto& b, auto& c) {
    return cublasSgemmEx(handle, T, N, 8, 12, 16, &two, a, in, 16, b, in, 16, &one, c, out, 8);
  });
  constexpr cublasComputeType_t single = CUBLAS_COMPUTE_32F;
  try_all_types("GemmStridedBatchedEx", [&](auto in, auto out, auto& a, auto& b, auto& c) {
    const Scalar alpha(c32, 2), beta(c32, -1);
    return cublasGemmStridedBatchedEx(handle, T, N, 8, 4, 16, alpha, a, in, 16, 128, b, in, 16, 64,
                                      beta, c, out, 8, 32, 2, single, any);
  });
  try_all_types("GemmBatchedEx", [&](auto in, auto out, auto& a, auto& b, auto& c) {
    const Pointers as({a.at(128), a.at(0)}), bs({b.at(0), b.at(64)}), cs({c.at(0), c.at(64)});
    const Scalar alpha(c32, 2), beta(c32, -1);
    return cublasGemmBatchedEx(handle, T, N, 8, 4, 16, alpha, as, in, 16, bs, in, 16, beta, cs, out,
                               8, 2, single, any);
  });

  const Array a(f32, 64, 1), b(f32, 64, 2), c(f32, 16, 3);
  SHOW(cublasGemmEx(handle, N, N, 4, 4, 4, &one, a, f16, 4, b, f32, 4, &one, c, f32, 4, single,
                    any));
  SHOW(cublasGemmEx(handle, N, N, 4, 4, 4, &one, a, f32, 4, b, f32, 4, &one, c, cudaDataType(99), 4,
                    single, any));
  for (const int compute : {0, 1, 2, 66}) {
    show("compute type " + std::to_string(compute),
         cublasGemmEx(handle, N, N, 4, 4, 4, &one, a, f32, 4, b, f32, 4, &zero, c, f32, 4,
                      cublasComputeType_t(compute), any));
  }
  for (const int algorithm : {999, -2, 0, 5, 23, 24, 98, 99, 100, 115, 116}) {
    show("algorithm " + std::to_string(algorithm),
         cublasGemmEx(handle, N, N, 4, 4, 4, &one, a, f32, 4, b, f32, 4, &zero, c, f32, 4, single,
                      cublasGemmAlgo_t(algorithm)));
  }
}

GROUP(gemm_int8) {
  const Array a(i8, 512, 1), b(i8, 512, 2);
  for (const cudaDataType out : {i32, f32}) {
    const auto multiply = [&](cublasOperation_t opa, cublasOperation_t opb, int m, int n, int k,
                              int lda, int ldb, int ldc, int offset) {
      const Array c(out, 256, 3);
      const auto status =
          cublasGemmEx(handle, opa, opb, m, n, k, Scalar(out, 2), a.at(offset), i8, lda, b, i8, ldb,
                       Scalar(out, 3), c, out, ldc,
                       out == i32 ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
      return std::vector<double>{double(status), status == 0 ? c.values()[2] : 0};
    };
    for (const cublasOperation_t opa : {N, T}) {
      for (const cublasOperation_t opb : {N, T}) {
        heading(name_of(out) + ", operations " + std::to_string(opa) + std::to_string(opb));
        SHOW(multiply(opa, opb, 8, 8, 8, 8, 8, 8, 0));
        SHOW(multiply(opa, opb, 7, 8, 8, 8, 8, 8, 0));
        SHOW(multiply(opa, opb, 8, 7, 8, 8, 8, 8, 0));
        SHOW(multiply(opa, opb, 8, 8, 7, 8, 8, 8, 0));
        SHOW(multiply(opa, opb, 8, 8, 8, 10, 8, 8, 0));
        SHOW(multiply(opa, opb, 8, 8, 8, 8, 10, 8, 0));
        SHOW(multiply(opa, opb, 8, 8, 8, 8, 8, 9, 0));
        SHOW(multiply(opa, opb, 8, 8, 8, 8, 8, 8, 2));
      }
    }
  }
}

// A times the identity shows what becomes of A's low bits.
GROUP(reduced_precision) {
  constexpr int side = 256;
  const Array a(f32, side * side, 0), b(f32, side * side, 0), c(f32, side * side, 0);
  a.assign({4097, 4098, 4099, 4102, 4104, 4112, 4120, -4098});
  std::vector<double> identity(side + 1);
  identity[0] = 1;
  b.assign(identity);
  const auto first = [&] {
    std::vector<double> values = c.values();
    values.resize(8);
    return values;
  };
  for (const int mode : {0, 1, 2, 3, 19}) {
    cublasSetMathMode(handle, cublasMath_t(mode));
    heading("math mode " + std::to_string(mode));
    SHOW(cublasSgemm_v2(handle, N, N, side, side, side, &one, a, side, b, side, &zero, c, side),
         first());
    SHOW(cublasSgemv_v2(handle, N, side, side, &one, a, side, b, 1, &zero, c, 1), first());
    for (const int compute : {68, 69, 74, 75, 77}) {
      const auto status =
          cublasGemmEx(handle, N, N, side, side, side, &one, a, f32, side, b, f32, side, &zero, c,
                       f32, side, cublasComputeType_t(compute), CUBLAS_GEMM_DEFAULT);
      show("compute type " + std::to_string(compute), status, first());
    }
  }
}
