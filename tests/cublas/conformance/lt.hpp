// cuBLASLt.
#pragma once

#include "../lt_matmul.hpp"
#include "matrices.hpp"

/// Prints the size and the first value of each attribute that a descriptor has.
template <class Descriptor, class Attribute>
void show_attributes(Descriptor descriptor,
                     cublasStatus_t (*get)(Descriptor, Attribute, void*, size_t, size_t*),
                     std::initializer_list<int> attributes) {
  for (const int attribute : attributes) {
    std::size_t bytes = 0;
    std::int64_t value = 0;
    const cublasStatus_t status = get(descriptor, Attribute(attribute), nullptr, 0, &bytes);
    if (status == CUBLAS_STATUS_SUCCESS)
      get(descriptor, Attribute(attribute), &value, bytes, nullptr);
    show("attribute " + std::to_string(attribute), status, bytes, value);
  }
}

GROUP(lt_descriptors) {
  LtMatmul product(f16, f32, 8, 4, 16);
  heading("layout");
  show_attributes(product.a, cublasLtMatrixLayoutGetAttribute, {0, 1, 2, 3, 4, 5, 6, 7, 8, 99});
  heading("operation");
  show_attributes(product.operation, cublasLtMatmulDescGetAttribute,
                  {0,  1,  2,  3,  4,  5,  6,  7,  8,  10, 11, 12, 13, 14, 15, 17, 18,
                   19, 20, 21, 22, 23, 24, 25, 26, 31, 32, 33, 34, 35, 36, 37, 38, 99});
  heading("preference");
  show_attributes(product.preference, cublasLtMatmulPreferenceGetAttribute,
                  {0, 1, 3, 5, 6, 7, 8, 9, 12, 99});
  heading("mistakes");
  std::int64_t wide = 0;
  std::size_t written = 0;
  SHOW(product.set(product.a, CUBLASLT_MATRIX_LAYOUT_LD, 16));
  SHOW(product.set(product.a, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, std::int64_t{1}));
  SHOW(product.set(product.a, CUBLASLT_MATRIX_LAYOUT_ORDER, 77));
  SHOW(product.set(product.a, cublasLtMatrixLayoutAttribute_t(99), 1));
  SHOW(product.set(CUBLASLT_MATMUL_DESC_TRANSA, 77));
  SHOW(product.set(CUBLASLT_MATMUL_DESC_EPILOGUE, 77));
  SHOW(cublasLtMatmulDescSetAttribute(product.operation, CUBLASLT_MATMUL_DESC_TRANSA, nullptr, 4));
  SHOW(cublasLtMatrixLayoutGetAttribute(product.b, CUBLASLT_MATRIX_LAYOUT_LD, &wide, 4, &written),
       written);
  SHOW(cublasLtMatrixLayoutGetAttribute(product.b, CUBLASLT_MATRIX_LAYOUT_TYPE, &wide, 8, &written),
       written);
  SHOW(cublasLtMatrixLayoutGetAttribute(product.b, CUBLASLT_MATRIX_LAYOUT_LD, nullptr, 0, nullptr));
  SHOW(
      cublasLtMatrixLayoutGetAttribute(product.b, CUBLASLT_MATRIX_LAYOUT_LD, nullptr, 8, &written));
  cublasLtMatrixLayout_t layout = nullptr;
  cublasLtMatmulDesc_t operation = nullptr;
  SHOW(cublasLtMatrixLayoutCreate(&layout, f32, 8, 8, 1));
  SHOW(cublasLtMatrixLayoutCreate(&layout, cudaDataType(99), 8, 8, 8));
  SHOW(cublasLtMatmulDescCreate(&operation, cublasComputeType_t(0), f32));
  SHOW(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, f64));
  SHOW(cublasLtMatrixLayoutDestroy(nullptr));
  SHOW(cublasLtMatmulDescDestroy(nullptr));
  SHOW(cublasLtMatmulPreferenceDestroy(nullptr));
}

GROUP(lt_types) {
  // With a _FAST type, cuBLASLt also takes outputs that it then writes floats to.
  for (const int compute : {64, 65, 68, 69, 70, 71, 72, 73}) {
    try_all_types("Matmul in " + std::to_string(compute),
                  [&](auto in, auto out, auto& a, auto& b, auto& c) {
                    const cudaDataType scale = scale_type_for(compute, out);
                    LtMatmul product(in, out, 16, 12, 16, cublasComputeType_t(compute), scale);
                    const cublasStatus_t found = product.find_algorithm();
                    if (found != CUBLAS_STATUS_SUCCESS) return found;
                    return product.run(Scalar(scale, 2, 1), a, b, Scalar(scale, -1), c, c);
                  });
  }
  for (const cudaDataType scale : {f16, bf16, f64}) {
    show("scale type " + name_of(scale),
         LtMatmul(f16, f16, 8, 8, 8, CUBLAS_COMPUTE_32F, scale).find_algorithm());
  }
  SHOW(LtMatmul(f16, f16, 8, 8, 8, CUBLAS_COMPUTE_16F, f32).find_algorithm());
}

GROUP(lt_shapes) {
  const Array a(f32, 512, 1), b(f32, 512, 2), c(f32, 512, 3);
  const auto attempt = [&](const char* title, const auto& change) {
    LtMatmul product(f32, f32, 8, 4, 16);
    const Array d(f32, 512, 4);
    change(product);
    const cublasStatus_t found = product.find_algorithm();
    const cublasStatus_t ran = product.run(&two, a, b, &one, c, d);
    show(title, found, product.algorithms, ran, d);
  };
  const auto by_rows = [](cublasLtMatrixLayout_t layout, std::int64_t ld) {
    LtMatmul::set(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
    LtMatmul::set(layout, CUBLASLT_MATRIX_LAYOUT_LD, ld);
  };
  const auto batch = [](cublasLtMatrixLayout_t layout, int count, std::int64_t stride) {
    LtMatmul::set(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, count);
    LtMatmul::set(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, stride);
  };
  attempt("plain", [](LtMatmul&) {});
  attempt("C with its own ld", [](LtMatmul& p) { p.reshape(p.c, 8, 4, 12); });
  attempt("A by rows", [&](LtMatmul& p) { by_rows(p.a, 8); });
  attempt("all by rows", [&](LtMatmul& p) {
    by_rows(p.a, 8);
    for (auto* layout : {p.b, p.c, p.d}) by_rows(layout, 4);
  });
  attempt("C and D by rows", [&](LtMatmul& p) {
    for (auto* layout : {p.c, p.d}) by_rows(layout, 4);
  });
  attempt("only D by rows", [&](LtMatmul& p) { by_rows(p.d, 4); });
  attempt("batches", [&](LtMatmul& p) {
    batch(p.a, 3, 128);
    batch(p.b, 3, 0);
    batch(p.c, 3, 32);
    batch(p.d, 3, 40);
  });
  attempt("B is no batch", [&](LtMatmul& p) {
    for (auto* layout : {p.a, p.c, p.d}) batch(layout, 3, 128);
  });
  attempt("an empty batch", [&](LtMatmul& p) {
    for (auto* layout : {p.a, p.b, p.c, p.d}) batch(layout, 0, 128);
  });
  attempt("k differs", [](LtMatmul& p) { p.reshape(p.b, 12, 4, 16); });
  attempt("m differs", [](LtMatmul& p) { p.reshape(p.a, 16, 7, 16); });
  attempt("C differs", [](LtMatmul& p) { p.reshape(p.c, 8, 1, 8); });
  attempt("A is not transposed", [](LtMatmul& p) { p.set(CUBLASLT_MATMUL_DESC_TRANSA, N); });
  attempt("no such operation", [](LtMatmul& p) { p.set(CUBLASLT_MATMUL_DESC_TRANSB, 77); });
  attempt("no such order", [](LtMatmul& p) { p.set(p.a, CUBLASLT_MATRIX_LAYOUT_ORDER, 77); });
  attempt("no such epilogue", [](LtMatmul& p) { p.set(CUBLASLT_MATMUL_DESC_EPILOGUE, 77); });
  attempt("C is transposed", [](LtMatmul& p) { p.set(CUBLASLT_MATMUL_DESC_TRANSC, T); });
  attempt("lda is short", [](LtMatmul& p) { p.reshape(p.a, 16, 8, 8); });
  attempt("ldd is short", [](LtMatmul& p) { p.reshape(p.d, 8, 4, 4); });
  attempt("ldc is short", [](LtMatmul& p) { p.reshape(p.c, 8, 4, 4); });
  attempt("ldc is 0", [](LtMatmul& p) { p.reshape(p.c, 8, 4, 0); });
  attempt("C has another type", [](LtMatmul& p) { p.set(p.c, CUBLASLT_MATRIX_LAYOUT_TYPE, f16); });
  attempt("k is 0", [](LtMatmul& p) {
    p.reshape(p.a, 0, 8, 1);
    p.reshape(p.b, 0, 4, 1);
  });
  attempt("n is 0", [](LtMatmul& p) {
    p.reshape(p.b, 16, 0, 16);
    for (auto* layout : {p.c, p.d}) p.reshape(layout, 8, 0, 8);
  });
  attempt("the operation is H", [](LtMatmul& p) { p.set(CUBLASLT_MATMUL_DESC_TRANSA, H); });
  attempt("a null workspace", [](LtMatmul& p) { p.workspace_bytes = 1024; });

  LtMatmul p(f32, f32, 8, 4, 16);
  const Array d(f32, 32, 4), scalars(f32, 2, 5);
  int count = -1;
  SHOW(p.run(&one, a, b, &zero, nullptr, d), d);
  SHOW(p.run(&one, a, b, &one, nullptr, d));
  SHOW(cublasLtMatmul(nullptr, p.operation, &one, a, p.a, b, p.b, &zero, c, p.c, d, p.d, nullptr,
                      nullptr, 0, nullptr));
  SHOW(cublasLtMatmul(p.handle, p.operation, &one, a, p.a, b, p.b, &zero, nullptr, nullptr, d, p.d,
                      nullptr, nullptr, 0, nullptr),
       d);
  SHOW(cublasLtMatmulAlgoGetHeuristic(p.handle, p.operation, p.a, p.b, p.c, p.d, nullptr, 1,
                                      &p.heuristic, &count),
       count);
  SHOW(cublasLtMatmul(cublasLtHandle_t(handle), p.operation, &two, a, p.a, b, p.b, &zero, d, p.d, d,
                      p.d, nullptr, nullptr, 0, nullptr),
       d);
  SHOW(cublasLtMatmul(p.handle, p.operation, &one, a, p.a, b, p.b, &zero, d, p.d, d, p.d,
                      &p.heuristic.algo, nullptr, 0, nullptr));
  SHOW(cublasLtMatmulAlgoGetHeuristic(p.handle, p.operation, p.a, p.b, p.c, p.d, p.preference, 0,
                                      &p.heuristic, &count));
  p.set(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLAS_POINTER_MODE_DEVICE);
  SHOW(p.run(scalars, a, b, scalars.at(1), c, d), d);
  p.set(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLAS_POINTER_MODE_HOST);
  p.reshape(p.c, 8, 4, 12);
  SHOW(p.run(&one, a, b, &one, c, c));
  SHOW(p.run(&one, a, b, &zero, c, c));
  SHOW(p.run(&one, a, b, &zero, c, nullptr));
  SHOW(p.run(&one, nullptr, b, &zero, c, d));
}

inline constexpr int epilogues[] = {1,   2,   4,   6,   32,  36,  130, 134,
                                    136, 152, 160, 164, 192, 208, 256, 512};
inline bool uses_bias(int epilogue) { return (epilogue & (4 | 16 | 256 | 512)) != 0; }
inline bool uses_aux(int epilogue) { return (epilogue & 128) != 0; }
inline bool uses_mask(int epilogue) { return uses_aux(epilogue) && (epilogue & (2 | 8)) != 0; }

GROUP(lt_epilogues) {
  const Array workspace(i8, 1 << 20, 0);
  for (const cudaDataType type : {f32, f16, bf16}) {
    for (const int epilogue : epilogues) {
      const Array a(type, 64, 1), b(type, 64, 2), c(type, 64, 3), d(type, 64, 4), bias(type, 8, 5);
      const Array aux(uses_mask(epilogue) ? CUDA_R_8U : type, 128, 6);
      LtMatmul product(type, type, 8, 8, 8);
      product.set(CUBLASLT_MATMUL_DESC_TRANSA, N);
      product.set(CUBLASLT_MATMUL_DESC_TRANSB, T);
      product.set_workspace(workspace, 1 << 20);
      product.set_epilogue(epilogue, uses_bias(epilogue) ? bias.at(0) : nullptr,
                           uses_aux(epilogue) ? aux.at(0) : nullptr,
                           uses_mask(epilogue) ? 128 : 16);
      const cublasStatus_t found = product.find_algorithm();
      const cublasStatus_t ran = product.run(Scalar(f32, 0.25), a, b, Scalar(f32, 0.5), c, d);
      std::vector<double> result = d.values(), sums = bias.values(), kept = aux.values();
      // GELU is not exact, so some of its values are shown, in steps that no quarter is close to.
      if ((epilogue & (32 | 64)) != 0) {
        result.resize(16);
        for (double& value : result) value = std::floor(value * 10 + 0.27) / 10;
        for (double& value : sums) value = std::floor(value * 2 + 0.27) / 2;
      }
      if (uses_mask(epilogue)) kept.resize(32);
      show(name_of(type) + ", epilogue " + std::to_string(epilogue), found, ran, result);
      show("  bias", sums);
      show("  aux", kept);
    }
  }
}

GROUP(lt_epilogue_rules) {
  const Array a(f32, 512, 1), b(f32, 512, 2), d(f32, 512, 3), bias(f32, 64, 4), aux(f32, 4096, 5);
  const Array workspace(i8, 1 << 20, 0);
  const auto sweep = [&](const std::string& title, cudaDataType in, cudaDataType out,
                         const auto& change) {
    std::vector<double> found, ran;
    const cudaDataType scale = in == f64 || in == c32 ? in : in == i8 ? i32 : f32;
    const cublasComputeType_t compute = in == f64  ? CUBLAS_COMPUTE_64F
                                        : in == i8 ? CUBLAS_COMPUTE_32I
                                                   : CUBLAS_COMPUTE_32F;
    for (const int epilogue : epilogues) {
      LtMatmul product(in, out, 8, 8, 8, compute, scale);
      product.set(CUBLASLT_MATMUL_DESC_TRANSA, N);
      product.set(CUBLASLT_MATMUL_DESC_TRANSB, T);
      product.set_workspace(workspace, 1 << 20);
      product.set_epilogue(epilogue, uses_bias(epilogue) ? bias.at(0) : nullptr,
                           uses_aux(epilogue) ? aux.at(0) : nullptr, uses_mask(epilogue) ? 128 : 8);
      change(product);
      found.push_back(product.find_algorithm());
      ran.push_back(product.run(Scalar(scale, 1), a, b, Scalar(scale, 0), d, d));
    }
    show(title + ", heuristic", found);
    show(title + ", matmul", ran, cudaDeviceSynchronize());
  };
  const auto with = [](cublasLtMatmulDescAttributes_t attribute, auto value) {
    return [=](LtMatmul& product) { product.set(attribute, value); };
  };
  const auto unchanged = [](LtMatmul&) {};
  for (const cudaDataType type : {f32, bf16}) {
    heading(name_of(type));
    sweep("plain", type, type, unchanged);
    sweep("A transposed", type, type, with(CUBLASLT_MATMUL_DESC_TRANSA, T));
    sweep("B not transposed", type, type, with(CUBLASLT_MATMUL_DESC_TRANSB, N));
    sweep("no workspace", type, type, [](LtMatmul& p) { p.set_workspace(nullptr, 0); });
    sweep("all by rows", type, type, [](LtMatmul& p) {
      for (auto* layout : {p.a, p.b, p.c, p.d}) {
        p.set(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
      }
    });
    sweep("A and B by rows", type, type, [](LtMatmul& p) {
      for (auto* layout : {p.a, p.b})
        p.set(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
    });
    sweep("no bias", type, type, with(CUBLASLT_MATMUL_DESC_BIAS_POINTER, nullptr));
    sweep("always a bias", type, type, with(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.at(0)));
    sweep("always an aux", type, type, with(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux.at(0)));
    for (const std::int64_t ld : {0, 64}) {
      sweep("aux ld " + std::to_string(ld), type, type,
            with(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, ld));
    }
    for (const cudaDataType other : {f32, bf16, f16}) {
      sweep("bias in " + name_of(other), type, type,
            with(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, other));
      sweep("aux in " + name_of(other), type, type,
            with(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, other));
    }
  }
  heading("other types");
  sweep("f64", f64, f64, unchanged);
  sweep("f16 to f32", f16, f32, unchanged);
  sweep("bf16 to f32", bf16, f32, unchanged);
  sweep("c32", c32, c32, unchanged);
  sweep("i8 to i32", i8, i32, unchanged);
  sweep("no aux", f32, f32, with(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, nullptr));
}

GROUP(lt_batches) {
  const Array a(f32, 128, 1), b(f32, 128, 2), d(f32, 128, 3), bias(f32, 32, 4), aux(f32, 256, 5);
  LtMatmul p(f32, f32, 8, 8, 8);
  for (auto* layout : {p.a, p.b, p.c, p.d}) {
    p.set(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 2);
    p.set(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, std::int64_t{64});
  }
  p.set_epilogue(CUBLASLT_EPILOGUE_RELU_BIAS, bias);
  SHOW(p.run(&one, a, b, &zero, d, d), d);
  p.set(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, std::int64_t{16});
  SHOW(p.run(&one, a, b, &zero, d, d), d);
  p.set_epilogue(CUBLASLT_EPILOGUE_GELU_AUX_BIAS, bias, aux, 8);
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, std::int64_t{128});
  SHOW(p.run(&one, a, b, &zero, d, d), aux);
  p.set(CUBLASLT_MATMUL_DESC_TRANSB, T);
  p.set_epilogue(CUBLASLT_EPILOGUE_BGRADB, bias);
  SHOW(p.run(&one, a, b, &zero, d, d), d, bias);

  heading("a mask that ends inside a byte");
  const Array mask(CUDA_R_8U, 32, 6);
  LtMatmul odd(f32, f32, 11, 2, 8);
  odd.set_epilogue(CUBLASLT_EPILOGUE_RELU_AUX, nullptr, mask, 128);
  SHOW(odd.run(&one, a, b, &zero, d, d), mask);
}

GROUP(lt_alignment) {
  const Array a(f32, 4200, 1), b(f32, 4096, 2), d(f32, 4096, 3);
  for (const cudaDataType type : {f32, bf16}) {
    for (const cublasComputeType_t compute : {CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32}) {
      heading(name_of(type) + " in " + std::to_string(compute));
      LtMatmul p(type, type, 64, 64, 32, compute);
      SHOW(p.run(&one, a.at(1), b, &zero, d, d));
      p.find_algorithm();
      SHOW(p.run(&one, a.at(1), b, &zero, d, d));
      SHOW(p.run(&one, a, b.at(1), &zero, d, d));
      SHOW(p.run(&one, a.at(4), b, &zero, d, d));
      const std::uint32_t promise = 4;
      cublasLtMatmulPreferenceSetAttribute(p.preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES,
                                           &promise, sizeof promise);
      p.find_algorithm();
      SHOW(p.run(&one, a.at(1), b, &zero, d, d));
    }
  }
  LtMatmul p(f32, f32, 8, 8, 8);
  for (const int offset : {1, 4, 32}) {
    p.set_workspace(a.at(1024 + offset), 1024);
    show("workspace at " + std::to_string(4 * offset), p.run(&one, a, b, &zero, d, d));
  }
}
