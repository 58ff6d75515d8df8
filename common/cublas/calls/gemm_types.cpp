#include "cublas/calls/gemm_types.hpp"

#include "cublas/calls/call.hpp"
#include "cublas/operands/wording.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace course::cublas {
namespace {

struct GemmTypes {
  cublasComputeType_t compute;
  cudaDataType input, output, scale;
};

constexpr GemmTypes gemm_types[] = {
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
    {CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
};

constexpr int ampere = 80;

bool is_fast(cublasComputeType_t compute) {
  return compute == CUBLAS_COMPUTE_32F_FAST_16F || compute == CUBLAS_COMPUTE_32F_FAST_16BF ||
         compute == CUBLAS_COMPUTE_32F_FAST_TF32;
}

cublasComputeType_t plain_form_of(cublasComputeType_t compute) {
  switch (compute) {
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return CUBLAS_COMPUTE_16F;
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      return CUBLAS_COMPUTE_32F;
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      return CUBLAS_COMPUTE_64F;
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return CUBLAS_COMPUTE_32I;
    default:
      return is_fast(compute) ? CUBLAS_COMPUTE_32F : compute;
  }
}

std::string constant_for(cublasComputeType_t compute) {
  return compute == CUBLAS_COMPUTE_16F   ? "CUBLAS_COMPUTE_16F"
         : compute == CUBLAS_COMPUTE_32F ? "CUBLAS_COMPUTE_32F"
         : compute == CUBLAS_COMPUTE_64F ? "CUBLAS_COMPUTE_64F"
         : compute == CUBLAS_COMPUTE_32I ? "CUBLAS_COMPUTE_32I"
                                         : fmt::format("compute type {}", unsigned(compute));
}

void require_simulated(cudaDataType type) {
  constexpr unsigned last_type = 33;  // CUDA_R_4F_E2M1
  if (unsigned(type) > last_type)
    fail_as_invalid(fmt::format("{} is not a cudaDataType.", int(type)));
  if (type >= CUDA_R_8F_E4M3) device::unsupported("cuBLAS's products of floats of 8 bits or fewer");
  if (type == CUDA_C_8I) device::unsupported("cuBLAS's products of complex integers");
  if (type == CUDA_R_16BF && gpu_architecture() < ampere) {
    device::unsupported("cuBLAS's products of bfloat16 on a GPU before compute capability 8.0");
  }
}

bool is_aligned(const Operand& operand, Index bytes) {
  return operand.is_listed || reinterpret_cast<std::uintptr_t>(operand.pointer) % bytes == 0;
}

}  // namespace

cudaDataType scale_type_for(cublasComputeType_t compute, cudaDataType a, cudaDataType b,
                            cudaDataType c) {
  for (const cudaDataType type : {a, b, c}) require_simulated(type);
  if (a != b) {
    fail_as_not_supported(fmt::format("A is {} and B is {}.", constant_for(a), constant_for(b)),
                          "Give both one type.");
  }
  std::vector<std::string> others;
  for (const GemmTypes& types : gemm_types) {
    if (types.input != a) continue;
    if (types.compute == plain_form_of(compute) && types.output == c) return types.scale;
    others.push_back(
        fmt::format("{} with {}", constant_for(types.output), constant_for(types.compute)));
  }
  fail_as_not_supported(
      fmt::format("cuBLAS has no product of {} that gives {} with {}.", constant_for(a),
                  constant_for(c), constant_for(plain_form_of(compute))),
      others.empty() ? "" : fmt::format("These inputs can give {}.", support::listed(others)));
}

bool uses_tf32(cublasComputeType_t compute, cublasMath_t mode, const Operand& a, const Operand& b) {
  const unsigned precision = mode & CUBLAS_TF32_TENSOR_OP_MATH;
  const bool mode_allows =
      precision == CUBLAS_TENSOR_OP_MATH || precision == CUBLAS_TF32_TENSOR_OP_MATH;
  return (is_fast(compute) || (compute == CUBLAS_COMPUTE_32F && mode_allows)) &&
         (a.type == CUDA_R_32F || a.type == CUDA_C_32F) && a.rows() > 1 && b.columns() > 1 &&
         gpu_architecture() >= ampere;
}

void require_supported_layout(const Operand& a, const Operand& b, const Operand& c) {
  for (const Operand* operand : {&a, &b, &c}) {
    // A complex matrix that is aligned only as its parts are gets a finding when it is used.
    const Index size = element_bytes(operand->type) / (is_complex(operand->type) ? 2 : 1);
    if (is_aligned(*operand, size)) continue;
    fail_as_not_supported(
        fmt::format("The address of {} is not a multiple of {}.", operand->name, size),
        "Add offsets to a pointer of the elements' own type.");
  }
  if (c.type != CUDA_R_32I) return;
  for (const Operand* input : {&a, &b}) {
    if (input->ld % 4 == 0 && is_aligned(*input, 4)) continue;
    fail_as_not_supported(
        fmt::format("{}. For a product in int, its address and {} must be multiples of 4.",
                    describe(*input), input->ld_name),
        "Pad each column to a multiple of 4 elements.");
  }
  if (a.operation != CUBLAS_OP_N && b.operation != CUBLAS_OP_N &&
      (a.rows() | a.columns() | b.columns() | c.ld) % 4 != 0) {
    fail_as_not_supported(
        "With both inputs transposed, a product in int needs m, n, k and ldc to be multiples of 4.",
        "Store B so that only A is transposed.");
  }
}

}  // namespace course::cublas
