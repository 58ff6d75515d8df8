#include "cublas/lt/plan.hpp"

#include "cublas/calls/arguments.hpp"
#include "cublas/calls/call.hpp"
#include "cublas/calls/gemm_types.hpp"
#include "cublas/lt/epilogues.hpp"
#include "cublas/operands/wording.hpp"

#include <fmt/format.h>

namespace course::cublas {
namespace {

void require_simulated(const MatmulDescriptor& matmul) {
  const MatmulDescriptor plain{};
  if (matmul.scale_pointers != plain.scale_pointers || matmul.scale_modes != plain.scale_modes) {
    device::unsupported("cuBLASLt's scale factors and maxima");
  }
  device::require(matmul.pointer_mode <= CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST,
                  "The descriptor's pointer mode is not a cublasLtPointerMode_t.");
  if (matmul.pointer_mode > CUBLASLT_POINTER_MODE_DEVICE)
    device::unsupported("cuBLASLt's vectors of alphas");
  if (matmul.fill_mode != CUBLAS_FILL_MODE_FULL)
    device::unsupported("cuBLASLt's triangular outputs");
}

Operand operand_of(const char* name, const Layout& layout, cublasOperation_t operation) {
  if (layout.plane_offset != 0) device::unsupported("cuBLASLt's planar complex layouts");
  if (layout.batch_mode != 0) device::unsupported("cuBLASLt's batches from arrays of pointers");
  if (layout.order > CUBLASLT_ORDER_COL32_2R_4R4) {
    fail_as_not_supported(fmt::format("The order of {} is not a cublasLtOrder_t.", name));
  }
  if (layout.order > CUBLASLT_ORDER_ROW) device::unsupported("cuBLASLt's tiled layouts");
  if (operation > CUBLAS_OP_C) {
    note_misuse(fmt::format("is given {} as the operation on {}", int(operation), name),
                "cuBLASLt takes that for CUBLAS_OP_N.",
                "Set it from a variable of type cublasOperation_t.");
    operation = CUBLAS_OP_N;
  }
  const auto rows = static_cast<Index>(layout.rows), columns = static_cast<Index>(layout.columns);
  require_sizes({{"The number of rows", rows},
                 {"The number of columns", columns},
                 {"The batch count", layout.count}});
  Operand operand = matrix(name, layout.type, nullptr, CUBLAS_OP_N, rows, columns, "ld", layout.ld);
  operand.operation = operation;
  operand.by_rows = layout.order == CUBLASLT_ORDER_ROW;
  if (operand.by_rows) std::swap(operand.run_length, operand.runs);
  operand.count = layout.count;
  operand.stride = layout.stride;
  operand.row_major_cure = "Set the layout's CUBLASLT_MATRIX_LAYOUT_ORDER to CUBLASLT_ORDER_ROW.";
  return operand;
}

void require_matching_types(const MatmulDescriptor& matmul, const Product& product) {
  const Operand &a = product.a, &c = *product.c, &d = product.d;
  const bool in_integers =
      matmul.compute == CUBLAS_COMPUTE_32I || matmul.compute == CUBLAS_COMPUTE_32I_PEDANTIC;
  cudaDataType scale = CUDA_R_32F;
  if (in_integers && a.type == CUDA_R_8I && d.type == CUDA_R_8I) {
    if (matmul.scale == scale) device::unsupported("cuBLASLt's products with int8_t results");
  } else {
    scale = scale_type_for(matmul.compute, a.type, product.b.type, d.type);
  }
  if (matmul.scale != scale) {
    fail_as_invalid(fmt::format("The scale type is {}, and this product needs {}.",
                                constant_for(matmul.scale), constant_for(scale)),
                    "The scale type is that of alpha and beta, and goes with the compute type.");
  }
  if (c.type != d.type || c.by_rows != d.by_rows) {
    fail_as_invalid("C and D differ in their type or their order.", "Give both the same.");
  }
}

void require_matching_sizes(const Product& product) {
  const Operand &a = product.a, &b = product.b, &c = *product.c, &d = product.d;
  if (a.columns() != b.rows() || a.rows() != d.rows() || b.columns() != d.columns() ||
      c.rows() != d.rows() || c.columns() != d.columns()) {
    fail_as_invalid(
        fmt::format("Once transposed as the descriptor says, A is {} by {} and B is {} by {}. C is "
                    "{} by {}, and D is {} by {}.",
                    a.rows(), a.columns(), b.rows(), b.columns(), c.rows(), c.columns(), d.rows(),
                    d.columns()),
        "They must be m by k, k by n, and both m by n. A layout describes its matrix as it is "
        "stored, before it is transposed.");
  }
  if (a.count != d.count || b.count != d.count || c.count != d.count) {
    fail_as_invalid(
        fmt::format("The batch counts of A, B, C and D are {}, {}, {} and {}.", a.count, b.count,
                    c.count, d.count),
        "Give all four layouts the same count. A matrix that the batch shares has a stride of 0.");
  }
  for (const Operand* operand : {&a, &b, &d}) require_ld(*operand);
  if (c.ld != 0) require_ld(c);  // 0 repeats one column
}

}  // namespace

Product plan_product(const MatmulDescriptor& matmul, const Layouts& layouts, bool has_workspace) {
  require_simulated(matmul);
  Product product{.a = operand_of("A", descriptor_at(layouts.a), matmul.transa),
                  .b = operand_of("B", descriptor_at(layouts.b), matmul.transb),
                  .d = elementwise(operand_of("D", descriptor_at(layouts.d), CUBLAS_OP_N))};
  product.c = elementwise(
      operand_of("C", descriptor_at(layouts.c != nullptr ? layouts.c : layouts.d), CUBLAS_OP_N));
  if (matmul.transc != CUBLAS_OP_N) fail_as_not_supported("cuBLASLt cannot transpose C.");
  require_matching_types(matmul, product);
  require_matching_sizes(product);
  require_supported_layout(product.a, product.b, product.d);
  plan_epilogue(matmul, has_workspace, product);
  product.reads_inputs = product.a.columns() != 0;
  product.in_tf32 = uses_tf32(matmul.compute, CUBLAS_DEFAULT_MATH, product.a, product.b);
  return product;
}

}  // namespace course::cublas
