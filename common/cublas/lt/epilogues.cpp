#include "cublas/lt/epilogues.hpp"

#include "cublas/calls/call.hpp"
#include "cublas/operands/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::cublas {
namespace {

using Activation = Epilogue::Activation;
using Aux = Epilogue::Aux;
using Bias = Epilogue::Bias;

struct NumberedEpilogue {
  cublasLtEpilogue_t number;
  Epilogue steps;
};

constexpr NumberedEpilogue epilogues[] = {
    {CUBLASLT_EPILOGUE_DEFAULT, {}},
    {CUBLASLT_EPILOGUE_BIAS, {Activation::none, Bias::added}},
    {CUBLASLT_EPILOGUE_BGRADA, {Activation::none, Bias::sums_of_a}},
    {CUBLASLT_EPILOGUE_BGRADB, {Activation::none, Bias::sums_of_b}},
    {CUBLASLT_EPILOGUE_RELU, {Activation::relu}},
    {CUBLASLT_EPILOGUE_RELU_BIAS, {Activation::relu, Bias::added}},
    {CUBLASLT_EPILOGUE_RELU_AUX, {Activation::relu, Bias::none, Aux::written}},
    {CUBLASLT_EPILOGUE_RELU_AUX_BIAS, {Activation::relu, Bias::added, Aux::written}},
    {CUBLASLT_EPILOGUE_DRELU, {Activation::relu, Bias::none, Aux::read}},
    {CUBLASLT_EPILOGUE_DRELU_BGRAD, {Activation::relu, Bias::sums_of_d, Aux::read}},
    {CUBLASLT_EPILOGUE_GELU, {Activation::gelu}},
    {CUBLASLT_EPILOGUE_GELU_BIAS, {Activation::gelu, Bias::added}},
    {CUBLASLT_EPILOGUE_GELU_AUX, {Activation::gelu, Bias::none, Aux::written}},
    {CUBLASLT_EPILOGUE_GELU_AUX_BIAS, {Activation::gelu, Bias::added, Aux::written}},
    {CUBLASLT_EPILOGUE_DGELU, {Activation::gelu, Bias::none, Aux::read}},
    {CUBLASLT_EPILOGUE_DGELU_BGRAD, {Activation::gelu, Bias::sums_of_d, Aux::read}},
};

void require_type_of_output(const char* what, std::int32_t type, const Operand& d) {
  if (type == MatmulDescriptor::same_as_output || type == int(d.type)) return;
  fail_as_invalid(
      fmt::format("The type of the {} is not that of D, {}.", what, constant_for(d.type)),
      "Leave that attribute as it is.");
}

Operand aux_for(const MatmulDescriptor& matmul, const Epilogue& epilogue, const Operand& d) {
  constexpr Index mask_multiple = 128;
  Operand aux = matrix("the auxiliary matrix", d.type, matmul.aux, CUBLAS_OP_N, d.rows(),
                       d.columns(), "ld", matmul.aux_ld);
  aux.count = d.count;
  aux.stride = matmul.aux_stride;
  aux.is_elementwise = epilogue.aux == Aux::read;
  if (epilogue.aux == Aux::none) return aux;
  if (aux.ld < d.rows()) {
    fail_as_invalid(
        fmt::format("The auxiliary matrix has a leading dimension of {}, and D has {} rows.",
                    aux.ld, d.rows()),
        "Set CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD to that number or more.");
  }
  if (!epilogue.has_mask()) return aux;
  device::require(matmul.aux_type == MatmulDescriptor::same_as_output,
                  "ReLU's mask is bits, and cannot be given a type.");
  device::require(
      aux.ld % mask_multiple == 0 && aux.stride % mask_multiple == 0,
      "The leading dimension and stride of ReLU's mask count bits, and must be multiples of 128.");
  aux.type = CUDA_R_8U;
  aux.run_length = pieces_in(aux.run_length, 8);
  aux.ld /= 8;
  aux.stride /= 8;
  aux.ld_name = "ld / 8";
  return aux;
}

bool is_stored_transposed(const Operand& input) {
  return input.by_rows == (input.operation == CUBLAS_OP_N);
}

void require_kernel_for(const Product& product, bool has_workspace) {
  const Epilogue& epilogue = product.epilogue;
  if (epilogue == Epilogue{}) return;
  if (is_complex(product.d.type) || product.d.type == CUDA_R_32I) {
    fail_as_not_supported(
        fmt::format("A product in {} can have no epilogue.", name_of(product.d.type)));
  }
  if (product.d.by_rows && (epilogue.bias != Bias::none || epilogue.aux != Aux::none)) {
    fail_as_not_supported(
        "D is stored by rows, and the epilogue has a bias or an auxiliary matrix.",
        "Describe the transposes of the matrices, by columns, and swap A and B.");
  }
  if (epilogue.bias == Bias::sums_of_d && !has_workspace) {
    fail_as_not_supported("This epilogue needs a workspace.",
                          "Give one to the preference and to the matmul.");
  }
  if (epilogue.bias == Bias::sums_of_a && is_stored_transposed(product.a)) {
    fail_as_not_supported("CUBLASLT_EPILOGUE_BGRADA needs an A that is not transposed.");
  }
  if (epilogue.bias == Bias::sums_of_b && !is_stored_transposed(product.b)) {
    fail_as_not_supported("CUBLASLT_EPILOGUE_BGRADB needs a B that is transposed.");
  }
}

}  // namespace

void plan_epilogue(const MatmulDescriptor& matmul, bool has_workspace, Product& product) {
  const auto* const found =
      std::ranges::find(epilogues, matmul.epilogue, &NumberedEpilogue::number);
  device::require(found != std::end(epilogues), "The epilogue is not a cublasLtEpilogue_t.");
  const Operand& d = product.d;
  product.epilogue = found->steps;
  require_type_of_output("bias", matmul.bias_type, d);
  require_type_of_output("auxiliary matrix", matmul.aux_type, d);
  product.aux = aux_for(matmul, product.epilogue, d);
  const Index length = product.epilogue.bias == Bias::sums_of_b ? d.columns() : d.rows();
  product.bias = vector("the bias", d.type, matmul.bias, length, "", 1);
  product.bias.count = d.count;
  product.bias.stride = matmul.bias_stride;
  require_kernel_for(product, has_workspace);
}

void require_epilogue_pointers(const Product& product) {
  const Epilogue& epilogue = product.epilogue;
  const bool has_bias = product.bias.pointer != nullptr, has_aux = product.aux.pointer != nullptr;
  if (has_bias != (epilogue.bias != Bias::none)) {
    fail_as_invalid(
        has_bias ? "The descriptor has a bias pointer, and its epilogue uses none."
                 : "The epilogue uses a bias, and the descriptor has no pointer to one.",
        "Set CUBLASLT_MATMUL_DESC_EPILOGUE and CUBLASLT_MATMUL_DESC_BIAS_POINTER together.");
  }
  if (epilogue.activation != Activation::none && has_aux != (epilogue.aux != Aux::none)) {
    device::fail(
        epilogue.aux == Aux::read ? device::Error::invalid_value : device::Error::not_supported,
        has_aux
            ? "The descriptor has an auxiliary pointer, and its epilogue uses none."
            : "The epilogue uses an auxiliary matrix, and the descriptor has no pointer to one.",
        "Set CUBLASLT_MATMUL_DESC_EPILOGUE and CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER "
        "together.");
  }
  // A GPU's kernels may use 16 bytes of a column at once, and then fail.
  if (epilogue.aux == Aux::none || product.aux.ld * element_bytes(product.aux.type) % 16 == 0)
    return;
  report_mistake({sim::FindingKind::misaligned,
                  "the columns of cublasLtMatmul's auxiliary matrix are misaligned",
                  {},
                  fmt::format("Its leading dimension is {}.", product.aux.ld),
                  "Make CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD a multiple of 8."},
                 false);
}

}  // namespace course::cublas
