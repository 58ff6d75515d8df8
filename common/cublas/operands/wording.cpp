#include "cublas/operands/wording.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::cublas {
namespace {

using Shape = Operand::Shape;

struct TypeNames {
  cudaDataType type;
  const char *constant, *name;
};

constexpr TypeNames type_names[] = {
    {CUDA_R_16F, "CUDA_R_16F", "half"},      {CUDA_R_16BF, "CUDA_R_16BF", "bfloat16"},
    {CUDA_R_32F, "CUDA_R_32F", "float"},     {CUDA_R_64F, "CUDA_R_64F", "double"},
    {CUDA_C_32F, "CUDA_C_32F", "cuComplex"}, {CUDA_C_64F, "CUDA_C_64F", "cuDoubleComplex"},
    {CUDA_R_8I, "CUDA_R_8I", "int8_t"},      {CUDA_R_8U, "CUDA_R_8U", "uint8_t"},
    {CUDA_R_32I, "CUDA_R_32I", "int"},       {CUDA_R_64I, "CUDA_R_64I", "int64_t"},
};

const char* run_noun(const Operand& operand) { return operand.by_rows ? "row" : "column"; }

/// Whether the leading dimension is what it would be if the runs went the other way.
bool looks_row_major(const Operand& operand) {
  return operand.shape == Shape::matrix && !operand.by_rows && operand.ld == operand.runs &&
         operand.runs != operand.run_length;
}

std::string cure_for_row_major(const Operand& operand) {
  if (operand.operation != CUBLAS_OP_N) {
    return fmt::format(
        "{0} describes {1} as it is stored, before it is transposed: with no gaps it is {2}, the "
        "length of a column. If {1} is a row-major array, cuBLAS sees its transpose already.",
        operand.ld_name, operand.name, operand.run_length);
  }
  return fmt::format(
      "{} = {} is the length of a row, as in a row-major C array. cuBLAS stores matrices by "
      "columns, so it sees such an array as its transpose. {}",
      operand.ld_name, operand.ld, operand.row_major_cure);
}

std::string cure_for_stride(const Operand& operand, Index room) {
  const Index packed = saturated_product(operand.runs, operand.ld),
              size = element_bytes(operand.type);
  if (operand.stride == saturated_product(packed, size) && size > 1) {
    return fmt::format("A batch's stride counts elements, not bytes: it is {} here.", packed);
  }
  if (room < 2 * operand.member_bytes()) {
    return "The buffer has room for only one member of the batch. Allocate room for all, or give "
           "an "
           "input that they share a stride of 0.";
  }
  return fmt::format(
      "Check the batch's count and stride. The stride is the number of elements from one matrix to "
      "the next, which is {} if there are no gaps.",
      packed);
}

std::string cure_for_ld(const Operand& operand) {
  const Index size = element_bytes(operand.type);
  if (operand.shape == Shape::vector) {
    return fmt::format("{} is the distance between elements, and counts elements: 1 with no gaps.",
                       operand.ld_name);
  }
  if (looks_row_major(operand)) return cure_for_row_major(operand);
  const bool may_be_bytes =
      size > 1 && operand.ld % size == 0 && operand.ld / size >= operand.run_length;
  return fmt::format("{} is the number of {} from one {} to the next: {} if there are no gaps.",
                     operand.ld_name, may_be_bytes ? "elements, not of bytes," : "elements",
                     run_noun(operand), operand.run_length);
}

}  // namespace

std::string constant_for(cudaDataType type) {
  const auto* const found = std::ranges::find(type_names, type, &TypeNames::type);
  return found != std::end(type_names) ? found->constant : fmt::format("type {}", int(type));
}

std::string name_of(cudaDataType type) {
  const auto* const found = std::ranges::find(type_names, type, &TypeNames::type);
  return found != std::end(type_names) ? found->name : constant_for(type);
}

std::string describe(const Operand& operand) {
  const std::string type = name_of(operand.type);
  const std::string name = std::string_view(operand.name).starts_with("the ")
                               ? support::capitalized(operand.name)
                               : operand.name;
  switch (operand.shape) {
    case Shape::scalar:
      return fmt::format("{} is one {}", name, type);
    case Shape::workspace:
      return fmt::format("{} is {}", name, support::counted(operand.run_length, "byte"));
    case Shape::pointer_array:
      return fmt::format("{} is an array of {}", name,
                         support::counted(operand.run_length, "pointer"));
    default:
      break;
  }
  const std::string size =
      operand.shape == Shape::vector
          ? support::counted(operand.runs, "element")
          : fmt::format("{} by {}", support::counted(operand.stored_rows(), "row"),
                        support::counted(operand.stored_columns(), "column"));
  std::string text = fmt::format("{} is {} of {}", name, size, type);
  if (*operand.ld_name != '\0') {
    text +=
        fmt::format(", with {} = {}", operand.ld_name, operand.reversed ? -operand.ld : operand.ld);
  }
  if (operand.count > 1 && !operand.is_listed) {
    text += fmt::format(", in a batch of {} with a stride of {}", operand.count, operand.stride);
  }
  return text;
}

std::string describe_element(const Operand& operand, Index member, Index offset) {
  const Index element = offset / element_bytes(operand.type);
  const bool has_runs = operand.runs > 1 && operand.ld != 0;
  const Index run = has_runs ? element / operand.ld : 0;
  const Index along = has_runs ? element % operand.ld : element;
  const std::string name =
      operand.count > 1 ? fmt::format("{}[{}]", operand.name, member) : operand.name;
  if (operand.shape == Shape::scalar) return name;
  if (operand.shape != Shape::matrix) return fmt::format("element {} of {}", element, name);
  return fmt::format("row {}, column {} of {}", operand.by_rows ? run : along,
                     operand.by_rows ? along : run, name);
}

std::string cure_for_short_ld(const Operand& operand) {
  if (looks_row_major(operand)) return cure_for_row_major(operand);
  return fmt::format("{} is the number of elements from one {} to the next, so at least {}.",
                     operand.ld_name, run_noun(operand), std::max<Index>(operand.run_length, 1));
}

std::string cure_for_overrun(const Operand& operand, Index room) {
  const Index size = element_bytes(operand.type);
  const Index elements = saturated_product(operand.run_length, operand.runs);
  const Index members = operand.is_listed || operand.stride == 0 ? 1 : operand.count;
  if (operand.shape == Shape::workspace)
    return "Give the size that the workspace was allocated with.";
  if (size > 1 && room == saturated_product(elements, members)) {
    return fmt::format("The buffer has one byte for each element. Multiply its size by sizeof({}).",
                       operand.shape == Shape::pointer_array ? "void*" : name_of(operand.type));
  }
  if (operand.shape == Shape::vector && *operand.ld_name == '\0' && operand.member_bytes() > room) {
    return "It has one element of D's type for each row of D, or with BGRADB for each column.";
  }
  if (operand.shape == Shape::pointer_array)
    return "Allocate one pointer for each member of the batch.";
  if (operand.member_bytes() <= room) return cure_for_stride(operand, room);
  if (saturated_product(elements, size) <= room) return cure_for_ld(operand);
  if (size > 2 && room == saturated_product(elements, size / 2)) {
    return fmt::format(
        "The buffer is half as large as that. Check that it holds elements of type {}, and check "
        "the sizes.",
        name_of(operand.type));
  }
  return "Check the sizes and their order against the buffer. They count elements, and cudaMalloc "
         "counts bytes.";
}

}  // namespace course::cublas
