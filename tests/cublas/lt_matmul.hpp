// One product for cuBLASLt, with all its descriptors.
#pragma once

#include <cstdint>

#include "declarations.hpp"

struct LtMatmul {
  /// D is m by n, and A is stored transposed. All are packed by columns.
  LtMatmul(cudaDataType in, cudaDataType out, int m, int n, int k,
           cublasComputeType_t compute = CUBLAS_COMPUTE_32F, cudaDataType scale = CUDA_R_32F) {
    if (handle == nullptr) cublasLtCreate(&handle);
    cublasLtMatmulDescCreate(&operation, compute, scale);
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    cublasLtMatrixLayoutCreate(&a, in, k, m, k);
    cublasLtMatrixLayoutCreate(&b, in, k, n, k);
    cublasLtMatrixLayoutCreate(&c, out, m, n, m);
    cublasLtMatrixLayoutCreate(&d, out, m, n, m);
    cublasLtMatmulPreferenceCreate(&preference);
  }
  LtMatmul(const LtMatmul&) = delete;
  ~LtMatmul() {
    cublasLtMatmulPreferenceDestroy(preference);
    for (auto* layout : {a, b, c, d}) cublasLtMatrixLayoutDestroy(layout);
    cublasLtMatmulDescDestroy(operation);
  }

  template <class Value>
  cublasStatus_t set(cublasLtMatmulDescAttributes_t attribute, Value value) {
    return cublasLtMatmulDescSetAttribute(operation, attribute, &value, sizeof value);
  }
  template <class Value>
  static cublasStatus_t set(cublasLtMatrixLayout_t layout,
                            cublasLtMatrixLayoutAttribute_t attribute, Value value) {
    return cublasLtMatrixLayoutSetAttribute(layout, attribute, &value, sizeof value);
  }
  static void reshape(cublasLtMatrixLayout_t layout, std::uint64_t rows, std::uint64_t columns,
                      std::int64_t ld) {
    set(layout, CUBLASLT_MATRIX_LAYOUT_ROWS, rows);
    set(layout, CUBLASLT_MATRIX_LAYOUT_COLS, columns);
    set(layout, CUBLASLT_MATRIX_LAYOUT_LD, ld);
  }
  void set_epilogue(int epilogue, void* bias, void* aux = nullptr, std::int64_t aux_ld = 0) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, aux_ld);
  }
  void set_workspace(void* memory, std::size_t bytes) {
    workspace = memory;
    workspace_bytes = bytes;
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                         &bytes, sizeof bytes);
  }

  cublasStatus_t find_algorithm() {
    return cublasLtMatmulAlgoGetHeuristic(handle, operation, a, b, c, d, preference, 1, &heuristic,
                                          &algorithms);
  }
  /// With the algorithm that find_algorithm() gave, if it gave one.
  cublasStatus_t run(const void* alpha, const void* a_data, const void* b_data, const void* beta,
                     const void* c_data, void* d_data) {
    return cublasLtMatmul(handle, operation, alpha, a_data, a, b_data, b, beta, c_data, c, d_data,
                          d, algorithms > 0 ? &heuristic.algo : nullptr, workspace, workspace_bytes,
                          nullptr);
  }

  static inline cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtMatrixLayout_t a = nullptr, b = nullptr, c = nullptr, d = nullptr;
  cublasLtMatmulPreference_t preference = nullptr;
  cublasLtMatmulHeuristicResult_t heuristic{};
  int algorithms = 0;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
};
