/// \file
/// cuBLASLt's descriptors. Each member is an attribute, of the size that cuBLASLt gives it.
#pragma once

#include "cublas/abi.hpp"

#include <array>

namespace course::cublas {

struct Layout {
  cudaDataType type;
  cublasLtOrder_t order = CUBLASLT_ORDER_COL;
  std::uint64_t rows = 0, columns = 0;
  std::int64_t ld = 0, stride = 0, plane_offset = 0;
  std::int32_t count = 1;
  std::uint32_t batch_mode = 0;
};

struct MatmulDescriptor {
  static constexpr std::int32_t same_as_output = -1;

  cublasComputeType_t compute;
  cudaDataType scale;
  cublasLtPointerMode_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  cublasOperation_t transa = CUBLAS_OP_N, transb = CUBLAS_OP_N, transc = CUBLAS_OP_N;
  cublasFillMode_t fill_mode = CUBLAS_FILL_MODE_FULL;
  cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void *bias = nullptr, *aux = nullptr;
  std::int64_t bias_stride = 0, aux_ld = 0, aux_stride = 0;
  std::int32_t bias_type = same_as_output, aux_type = same_as_output;

  // These change nothing in what is simulated.
  std::int64_t alpha_stride = 0;
  std::int32_t multiprocessors = 0;
  std::int8_t accumulates_fast = 0;
  const void* emulation = nullptr;

  // These are for floats of 8 bits or fewer. A product that sets one is not simulated.
  std::array<const void*, 8> scale_pointers{};
  std::array<std::int32_t, 6> scale_modes{};
};

struct Preference {
  std::uint64_t workspace_bytes = 0;
  std::uint32_t a_alignment = 256, b_alignment = 256;

  // These change nothing, since there is only one algorithm.
  std::uint32_t c_alignment = 256, d_alignment = 256;
  std::uint32_t search_mode = 0, reduction_schemes = 7;
  float max_waves = 0;
  std::uint64_t implementations = UINT64_MAX;
};

/// These fail the call for a descriptor that is null, destroyed or made up.
Layout& descriptor_at(cublasLtMatrixLayout_t handle);
MatmulDescriptor& descriptor_at(cublasLtMatmulDesc_t handle);
Preference& descriptor_at(cublasLtMatmulPreference_t handle);

}  // namespace course::cublas
