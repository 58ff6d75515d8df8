#include "cublas/operands/operand.hpp"

#include <algorithm>
#include <limits>

namespace course::cublas {
namespace {

constexpr Index largest_index = std::numeric_limits<Index>::max();

}  // namespace

Index saturated_product(Index a, Index b) {
  Index product = 0;
  return __builtin_mul_overflow(a, b, &product) ? largest_index : product;
}

Index saturated_sum(Index a, Index b) {
  Index sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? largest_index : sum;
}

Index Operand::member_bytes() const {
  return saturated_product(saturated_sum(saturated_product(runs - 1, ld), run_length),
                           element_bytes(type));
}

bool Operand::has_layout_of(const Operand& other) const {
  return type == other.type && run_length == other.run_length && runs == other.runs &&
         (runs == 1 || (ld == other.ld && reversed == other.reversed)) &&
         by_rows == other.by_rows && operation == other.operation &&
         (count == 1 || stride == other.stride);
}

View Operand::view(std::byte* data) const {
  const bool conjugate = operation == CUBLAS_OP_C;
  if (shape == Shape::vector) {
    const Index first = reversed ? (runs - 1) * ld * element_bytes(type) : 0;
    const View column{type, data + first, runs, 1, reversed ? -ld : ld, 0, conjugate};
    return operation == CUBLAS_OP_N ? column : column.transposed();
  }
  const View stored{type, data, run_length, runs, 1, ld, conjugate};
  return by_rows == (operation == CUBLAS_OP_N) ? stored.transposed() : stored;
}

Operand matrix(const char* name, cudaDataType type, const void* pointer,
               cublasOperation_t operation, Index rows, Index columns, const char* ld_name,
               Index ld) {
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  Operand operand{name, Operand::Shape::matrix, type, pointer, rows, columns, ld, ld_name};
  operand.operation = operation;
  return operand;
}

Operand vector(const char* name, cudaDataType type, const void* pointer, Index size,
               const char* increment_name, Index increment) {
  const Index distance = increment < 0 ? saturated_product(increment, -1) : increment;
  Operand operand{name, Operand::Shape::vector, type, pointer, 1, size, distance, increment_name};
  operand.reversed = increment < 0;
  return operand;
}

Operand workspace(const void* pointer, std::size_t bytes) {
  return {"the workspace", Operand::Shape::workspace, CUDA_R_8U, pointer,
          static_cast<Index>(std::min<std::size_t>(bytes, largest_index))};
}

Operand elementwise(Operand operand) {
  operand.is_elementwise = true;
  return operand;
}

}  // namespace course::cublas
